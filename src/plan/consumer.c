/* The conversion that an output adds by itself. */
#include "ops/depth/depth.h"
#include "plan/planner.h"

/* Higher for a format that loses less and costs less. */
enum {
    IMPOSSIBLE,
    DEEP_GRAY, /* from colour */
    GRAY,
    DEEP_COLOUR,
    OTHER_FAMILY,
    SAME_FAMILY,
    SAME_SUBSAMPLING,
    SHALLOWER,                    /* plus the depth, so the deepest wins */
    DEEP_ENOUGH = SHALLOWER + 40, /* less the depth, so the shallowest wins */
    SAME_FORMAT
};

static int32_t likeness(const PxFormat *have, const PxFormat *offer) {
    const pxl_format_info *from = &have->info, *to = &offer->info;
    if (have == offer)
        return SAME_FORMAT;
    if (from->family == PXL_FAMILY_TENSOR || to->family == PXL_FAMILY_TENSOR ||
        (to->family == PXL_FAMILY_BAYER &&
         (from->family != PXL_FAMILY_BAYER || have->bayer_phase != offer->bayer_phase)))
        return IMPOSSIBLE;
    if (px_is_deep_yuv(offer)) /* its further bits would be zeros */
        return DEEP_COLOUR;
    if (from->family != to->family) {
        if (to->family != PXL_FAMILY_GRAY)
            return OTHER_FAMILY;
        return to->depth > 8 ? DEEP_GRAY : GRAY;
    }
    if (to->family == PXL_FAMILY_GRAY || to->family == PXL_FAMILY_BAYER)
        return to->depth < from->depth ? SHALLOWER + to->depth : DEEP_ENOUGH - to->depth;
    if (have->alpha_first && offer->group_bytes == 4) /* it keeps the alpha */
        return SAME_SUBSAMPLING;
    return to->family == PXL_FAMILY_YUV && from->chroma_shift_x == to->chroma_shift_x &&
                   from->chroma_shift_y == to->chroma_shift_y
               ? SAME_SUBSAMPLING
               : SAME_FAMILY;
}

static pxl_status choose_format(const pxl_accept *accept, pxl_format have, pxl_format *chosen) {
    int32_t best = IMPOSSIBLE;
    for (size_t i = 0; i < PX_COUNT(accept->formats) && accept->formats[i] != PXL_FORMAT_NONE;
         i++) {
        const PxFormat *offer = px_format(accept->formats[i]);
        if (!offer)
            return px_fail(PXL_ERROR_USAGE, "accept names an unknown format");
        const int32_t score = likeness(px_format(have), offer);
        if (score > best) {
            best = score;
            *chosen = accept->formats[i];
        }
    }
    if (best > IMPOSSIBLE)
        return PXL_OK;
    const pxl_format_info *info = pxl_format_get(have);
    if (info->family == PXL_FAMILY_TENSOR)
        return px_fail(PXL_ERROR_USAGE, "it cannot hold a tensor; write .npy or raw");
    return px_fail(PXL_ERROR_USAGE, "it takes formats such as %s, which cannot be made from %s",
                   pxl_format_get(accept->formats[0])->name, info->name);
}

/* Interpolating to every pixel and averaging again puts each sample at its cell's centre. */
static void centre_chroma(PxGraph *graph, PxPicture *picture) {
    const pxl_desc *desc = &picture->desc;
    const uint32_t shift_x = desc->siting_x == PXL_SITING_CENTRE ? picture->chroma_shift_x : 0;
    const uint32_t shift_y = desc->siting_y == PXL_SITING_CENTRE ? picture->chroma_shift_y : 0;
    if (desc->chroma == PXL_CHROMA_LINEAR &&
        (shift_x != picture->chroma_shift_x || shift_y != picture->chroma_shift_y))
        px_picture_resample_chroma(graph, picture, shift_x, shift_y);
}

pxl_status px_fit_to_consumer(PxGraph *graph, PxPicture *picture, const pxl_accept *accept) {
    const pxl_desc *desc = &picture->desc;
    if (accept->matrix > PXL_MATRIX_709 || accept->range > PXL_RANGE_FULL ||
        (accept->siting && accept->siting != PXL_SITING_CENTRE))
        return px_fail(PXL_ERROR_USAGE, "accept has an unknown tag; zero the struct first");
    const bool takes_any = accept->formats[0] == PXL_FORMAT_NONE;
    PxConversion to = {.format = desc->format};
    if (!takes_any)
        PX_TRY(choose_format(accept, desc->format, &to.format));

    const pxl_format_info *have = pxl_format_get(desc->format), *want = pxl_format_get(to.format);
    if (want->family == PXL_FAMILY_YUV && accept->siting)
        centre_chroma(graph, picture);
    if (want->family == PXL_FAMILY_YUV)
        to.matrix = accept->matrix;
    if (want->family == PXL_FAMILY_YUV || want->family == PXL_FAMILY_GRAY)
        to.range = accept->range;
    if (to.format != desc->format || to.range || (!takes_any && desc->shift != 0))
        px_picture_make_little_endian(graph, picture);
    /* A consumer that names deep formats gets unshifted samples, with their own white. */
    if (!takes_any && want->family != PXL_FAMILY_TENSOR && want->family != PXL_FAMILY_YUV &&
        want->depth > 8 && want->family == have->family && want->depth == have->depth)
        px_picture_set_depth(graph, picture, to.format, desc->max_value);
    if (to.format == desc->format && (!to.matrix || to.matrix == desc->matrix) &&
        (!to.range || to.range == desc->range))
        return PXL_OK;
    if (have->family == PXL_FAMILY_GRAY && have->depth > 8 && want->depth == 8)
        px_graph_note(
            graph,
            "the output takes 8 bits, so %s was scaled down; .pgm and raw keep its depth, "
            "and normalize stretches it",
            have->name);
    return px_picture_convert(graph, picture, to);
}
