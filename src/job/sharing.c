#include "job/sharing.h"

#include <string.h>

#include "base/clock.h"
#include "base/pace.h"

typedef struct Search {
    const PxSetup *setup;
    const PxStages *stages;
    const PxFrame *frame;
    /* For each pair of outputs, how many first stages they can share, or WHOLE. */
    uint8_t common[PXL_MAX_OUTPUTS][PXL_MAX_OUTPUTS];
    PxShare *shares;
    uint32_t count;
} Search;

/* All the stages, and the conversion after them. */
enum { WHOLE = PXL_MAX_STAGES + 1 };

/* The input as the output's decode gives it, near enough for judging the work. */
static pxl_desc input_of(const Search *search, uint32_t output) {
    pxl_desc desc = search->frame->packet.frame.desc;
    const uint32_t divisor = search->frame->outputs[output].request.divisor;
    if (divisor > 1) {
        desc.reduced_from.divisor = divisor;
        desc.reduced_from.format = desc.format;
        desc.reduced_from.width = desc.width;
        desc.reduced_from.height = desc.height;
        desc.width = (desc.width + divisor - 1) / divisor;
        desc.height = (desc.height + divisor - 1) / divisor;
    }
    if (search->frame->outputs[output].request.luma_only)
        desc.format = PXL_FORMAT_GRAY;
    return desc;
}

static pxl_status draft_span(const Search *search, uint32_t output, PxSpan span, PxDraft *draft) {
    const pxl_pipeline_options options = px_output_options(search->setup, output);
    const pxl_desc input = input_of(search, output);
    return px_draft_graph(draft, search->stages->text[output], span, &input, &options);
}

/* A stage that remembers gives an output its own bytes only if it sees the frames that it would see
 * for that output alone, and forgets between files when it would. */
static bool same_history(const Search *search, uint32_t a, uint32_t b) {
    const PxOutputSet motion = search->stages->detecting_motion;
    return search->setup->outputs[a].period_ns == search->setup->outputs[b].period_ns &&
           (!search->setup->several_inputs || px_set_has(motion, a) == px_set_has(motion, b));
}

static bool same_consumer(const PxSetup *setup, uint32_t a, uint32_t b) {
    const pxl_sink_info *first = &setup->outputs[a].info, *second = &setup->outputs[b].info;
    return first->uniform == second->uniform &&
           memcmp(&first->accept, &second->accept, sizeof first->accept) == 0;
}

static uint8_t find_common(const Search *search, const PxChain *chains, uint32_t a, uint32_t b) {
    const PxFrameOutput *outputs = search->frame->outputs;
    uint32_t common = px_common_stages(&chains[a], &chains[b]);
    if (common == chains[a].count && common == chains[b].count &&
        same_consumer(search->setup, a, b))
        common = WHOLE;
    if (common == 0 || !px_same_decode(&outputs[a].request, &outputs[b].request) ||
        px_set_has(search->frame->forwarded, a) || px_set_has(search->frame->forwarded, b))
        return 0;
    if (same_history(search, a, b))
        return (uint8_t)common;
    PxDraft draft;
    if (draft_span(search, a, PX_WHOLE_CHAIN, &draft) != PXL_OK)
        common = 0;
    else if (draft.graph->remembers)
        common = PX_MIN(common, draft.graph->first_remembering);
    px_draft_free(&draft);
    return (uint8_t)common;
}

static void compare_outputs(Search *search) {
    const uint32_t count = search->setup->output_count;
    PxArena arena = {0};
    PxChain chains[PXL_MAX_OUTPUTS];
    bool parsed = count > 1;
    for (uint32_t i = 0; parsed && i < count; i++)
        parsed = px_parse_chain(&arena, search->stages->text[i], &chains[i]) == PXL_OK;
    for (uint32_t a = 0; a < count; a++) {
        search->common[a][a] = WHOLE;
        for (uint32_t b = 0; parsed && b < a; b++)
            search->common[a][b] = search->common[b][a] = find_common(search, chains, a, b);
    }
    px_arena_free(&arena);
}

/* The share of the source's frames that a part for these outputs runs on. */
static double share_of_frames(const Search *search, PxOutputSet outputs) {
    const pxl_ratio rate = search->frame->packet.rate;
    const double source_period_ns =
        PX_NS_PER_SECOND /
        (px_ratio_is_known(rate) ? (double)rate.numerator / rate.denominator : PX_DEFAULT_RATE);
    double most = 0;
    for (uint32_t i = 0; i < search->setup->output_count; i++)
        if (px_set_has(outputs, i))
            most =
                PX_MAX(most, source_period_ns / PX_MAX((double)search->setup->outputs[i].period_ns,
                                                       source_period_ns));
    return most;
}

/* Adds a part's work for each frame of the source to `total`. False if it cannot be planned. */
static bool add_work(const Search *search, PxOutputSet outputs, PxSpan span, double *total) {
    PxDraft draft;
    const uint64_t work = draft_span(search, px_set_first(outputs), span, &draft) == PXL_OK
                              ? px_graph_work(draft.graph)
                              : 0;
    px_draft_free(&draft);
    *total += (double)work * share_of_frames(search, outputs);
    return work > 0;
}

/* Those of `outputs` that have more than `depth` stages in common with the first of them. */
static PxOutputSet first_group(const Search *search, PxOutputSet outputs, uint32_t depth) {
    const uint32_t first = px_set_first(outputs);
    PxOutputSet group = 0;
    for (uint32_t i = 0; i < search->setup->output_count; i++)
        if (px_set_has(outputs, i) && search->common[first][i] > depth)
            group |= 1U << i;
    return group;
}

/* Adds the work of the outputs' own parts, if they begin at this stage. */
static bool add_own_work(const Search *search, PxOutputSet outputs, uint32_t begin, double *total) {
    while (outputs) {
        const PxOutputSet twins = first_group(search, outputs, PXL_MAX_STAGES);
        if (!add_work(search, twins, (PxSpan){begin, 0}, total))
            return false;
        outputs &= ~twins;
    }
    return true;
}

/* The latest stage, up to `limit`, at which a part that the group shares from `begin` can end and
 * save work. `begin` if there is none. */
static uint32_t find_end(const Search *search, PxOutputSet group, uint32_t begin, uint32_t limit) {
    double apart = 0;
    if (!add_own_work(search, group, begin, &apart))
        return begin;
    for (uint32_t end = limit; end > begin; end--) {
        double shared = 0;
        if (add_work(search, group, (PxSpan){begin, end}, &shared) &&
            add_own_work(search, group, end, &shared) && shared < apart)
            return end;
    }
    return begin;
}

/* The outputs have `depth` stages in common. The first `begin` of those are done by `parent`. */
static void split(Search *search, PxOutputSet outputs, uint32_t depth, uint32_t begin,
                  int32_t parent) {
    while (outputs) {
        const PxOutputSet group = first_group(search, outputs, depth);
        outputs &= ~group;
        uint32_t common = WHOLE;
        for (uint32_t i = 0; i < search->setup->output_count; i++)
            if (px_set_has(group, i))
                common = PX_MIN(common, search->common[px_set_first(group)][i]);
        if (common == WHOLE) {
            search->shares[search->count++] = (PxShare){group, {begin, 0}, parent};
            continue;
        }
        const uint32_t end = find_end(search, group, begin, common);
        if (end > begin)
            search->shares[search->count++] = (PxShare){group, {begin, end}, parent};
        split(search, group, common, end, end > begin ? (int32_t)search->count - 1 : parent);
    }
}

uint32_t px_find_shares(const PxSetup *setup, const PxStages *stages, const PxFrame *frame,
                        PxShare shares[PX_MAX_PARTS]) {
    Search search = {setup, stages, frame, .shares = shares};
    compare_outputs(&search);
    split(&search, px_all_outputs(setup), 0, 0, PX_NO_PARENT);
    return search.count;
}
