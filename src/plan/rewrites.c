#include "plan/rewrites.h"

#include <stdio.h>
#include <string.h>

#include "image/desc.h"

enum { STAGE_BYTES = 256, NO_STAGE = PXL_MAX_STAGES };

static const char HALF_MOSAIC[] = "develops a quarter of the pixels; fine detail changes slightly";
static const char FILTER[] = "lets the JPEG be decoded at a smaller scale; the picture is smoother";
static const char ORDER[] = "leaves the other stages less to do; samples may change slightly";
static const char CHROMA_FIRST[] = "leaves the stages less chroma; colour edges change slightly";

typedef struct Search {
    const PxRewriteRequest *request;
    PxDraft draft;
} Search;

static bool is_stage(const Search *search, uint32_t index, const char *name) {
    return index < search->draft.chain.count &&
           strcmp(search->draft.chain.stage[index].op->name, name) == 0;
}

static bool has_trait(const Search *search, uint32_t index, uint32_t traits) {
    return index < search->draft.chain.count &&
           (search->draft.chain.stage[index].op->traits & traits) != 0;
}

/* A stage's text with another value for one parameter, by default the first, or as it is if `value`
 * is NULL. False if it is too long, or would need quotes. */
static bool spell_stage(const Search *search, uint32_t index, const char *key, const char *value,
                        char text[STAGE_BYTES]) {
    const PxStage *stage = &search->draft.chain.stage[index];
    int length = snprintf(text, STAGE_BYTES, "%s", stage->op->name);
    for (uint32_t i = 0; i < stage->op->param_count && length < STAGE_BYTES; i++) {
        const PxParam *param = &stage->op->params[i];
        const bool replaced = value && (key ? strcmp(param->name, key) == 0 : i == 0);
        const char *given = replaced ? value : stage->values[i].text;
        if (!replaced && (!given || (param->fallback && strcmp(given, param->fallback) == 0)))
            continue;
        if (strpbrk(given, ":,='\""))
            return false;
        length += snprintf(text + length, (size_t)(STAGE_BYTES - length), "%s%s=%s", i ? ":" : "",
                           i ? param->name : "", given);
    }
    return length < STAGE_BYTES;
}

/* Whether the input's corners land within half a pixel of each other. */
static bool is_alike(const PxGraph *a, const PxGraph *b) {
    const pxl_mapping *first = &a->mapping, *second = &b->mapping;
    const double side = PX_MAX(a->input.width, a->input.height);
    const double slope = px_abs(first->xx - second->xx) + px_abs(first->xy - second->xy) +
                         px_abs(first->yx - second->yx) + px_abs(first->yy - second->yy);
    return px_desc_same_shape(&a->output, &b->output) && a->output.range == b->output.range &&
           a->output.matrix == b->output.matrix && slope * side < 1 &&
           px_abs(first->x0 - second->x0) < 0.5 && px_abs(first->y0 - second->y0) < 0.5;
}

/* Tries the chain with `added` before stage `place`, and without stage `removed`. */
static void try_chain(const Search *search, const char *why, const char *added, uint32_t place,
                      uint32_t removed) {
    const PxRewriteRequest *request = search->request;
    if (place < request->fixed_stages)
        return;
    char *whole = PX_NEW(request->arena, char, strlen(request->stages) + STAGE_BYTES + 2);
    if (!whole)
        return;
    PxRewrite rewrite = {whole, whole, why};
    const PxChain *chain = &search->draft.chain;
    char *end = whole;
    for (uint32_t i = 0; i < chain->count; i++) {
        if (i == request->own_stage)
            rewrite.own = end;
        if (i == place)
            end = stpcpy(stpcpy(end, added), ",");
        if (i == removed)
            continue;
        const char *start = chain->stage[i].start;
        const size_t length =
            i + 1 < chain->count ? (size_t)(chain->stage[i + 1].start - start) - 1 : strlen(start);
        end = stpcpy(mempcpy(end, start, length), ",");
    }
    end[-1] = '\0';
    PxDraft draft;
    if (px_draft_graph(&draft, whole, PX_WHOLE_CHAIN, request->input, request->options) == PXL_OK &&
        is_alike(search->draft.graph, draft.graph))
        request->offer(request->context, &rewrite);
    px_draft_free(&draft);
}

/* The first resize from `index` on, unless a stage before it depends on the picture's scale. */
static uint32_t find_resize(const Search *search, uint32_t index) {
    while (has_trait(search, index, PX_SCALE_FREE) && !is_stage(search, index, "resize"))
        index++;
    return is_stage(search, index, "resize") ? index : NO_STAGE;
}

static void try_half_mosaic(const Search *search) {
    const pxl_mapping *mapping = &search->draft.graph->mapping;
    if (pxl_format_get(search->request->input->format)->family != PXL_FAMILY_BAYER ||
        px_abs(mapping->xx + mapping->xy) > 0.5 || px_abs(mapping->yx + mapping->yy) > 0.5)
        return;
    char text[STAGE_BYTES];
    for (uint32_t i = 0; has_trait(search, i, PX_TAKES_MOSAIC) || is_stage(search, i, "resize");
         i++) {
        if (is_stage(search, i, "resize")) {
            try_chain(search, HALF_MOSAIC, "isp=half", i, NO_STAGE);
            return;
        }
        if (is_stage(search, i, "isp") || is_stage(search, i, "demosaic")) {
            if (find_resize(search, i + 1) != NO_STAGE &&
                spell_stage(search, i, NULL, "half", text))
                try_chain(search, HALF_MOSAIC, text, i, i);
            return;
        }
    }
}

static void try_filter(const Search *search) {
    char text[STAGE_BYTES];
    const uint32_t index = find_resize(search, 0);
    if (index != NO_STAGE && search->draft.graph->decode_divisor == 1 &&
        spell_stage(search, index, "filter", "smooth", text))
        try_chain(search, FILTER, text, index, index);
}

/* A turn or flip, or a conversion to RGB. Other conversions leave less to do, so they stay early.
 */
static bool may_go_later(const Search *search, uint32_t index) {
    if (is_stage(search, index, "format"))
        return pxl_format_get(search->draft.chain.stage[index].values->format)->family ==
               PXL_FAMILY_RGB;
    return has_trait(search, index, PX_SCALE_FREE) && has_trait(search, index, PX_ONLY_MOVES);
}

/* Tries a resize, crop, turn or flip before such stages. Across a quarter turn, a size is the other
 * way round. */
static void try_earlier(const Search *search, uint32_t index) {
    const PxValue *size = search->draft.chain.stage[index].values;
    char text[STAGE_BYTES], turned[STAGE_BYTES];
    for (uint32_t place = index; place-- > 0 && may_go_later(search, place);) {
        if (spell_stage(search, index, NULL, NULL, text))
            try_chain(search, ORDER, text, place, index);
        if (size->count != 2)
            continue;
        (void)snprintf(turned, sizeof turned, "%ux%u", px_unsigned(size, 1), px_unsigned(size, 0));
        if (spell_stage(search, index, NULL, turned, text))
            try_chain(search, ORDER, text, place, index);
    }
}

static void try_chroma_first(const Search *search) {
    const pxl_format_info *from = pxl_format_get(search->request->input->format);
    const pxl_format_info *to = pxl_format_get(search->draft.graph->output.format);
    char text[STAGE_BYTES];
    (void)snprintf(text, sizeof text, "format=%s", to->name);
    if (from->family == PXL_FAMILY_YUV && to->family == PXL_FAMILY_YUV &&
        to->chroma_shift_x + to->chroma_shift_y > from->chroma_shift_x + from->chroma_shift_y &&
        search->request->fixed_stages < search->draft.chain.count)
        try_chain(search, CHROMA_FIRST, text, search->request->fixed_stages, NO_STAGE);
}

static pxl_status search_chain(Search *search) {
    const PxRewriteRequest *request = search->request;
    PX_TRY(px_draft_graph(&search->draft, request->stages, PX_WHOLE_CHAIN, request->input,
                          request->options));
    try_half_mosaic(search);
    try_filter(search);
    for (uint32_t i = 0; i < search->draft.chain.count; i++)
        if (has_trait(search, i, PX_ONLY_MOVES) || is_stage(search, i, "resize"))
            try_earlier(search, i);
    try_chroma_first(search);
    return PXL_OK;
}

pxl_status px_find_rewrites(const PxRewriteRequest *request) {
    Search search = {.request = request};
    const pxl_status status = search_chain(&search);
    px_draft_free(&search.draft);
    return status;
}
