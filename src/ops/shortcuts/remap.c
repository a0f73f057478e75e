/* Rules that make a row straight from the row that its bytes come from. */
#include <string.h>

#include "ops/shortcuts/steps.h"
#include "ops/shortcuts/trace.h"

static bool remap(PxGraph *graph, const PxTrace *trace) {
    return px_try_box(graph, trace) ||
           (trace->width >= PX_STEP_BYTES &&
            (px_try_gather(graph, trace) || (trace->taps > 0 && px_try_mix(graph, trace))));
}

/* Packed pixels stay packed. The inner merge of 4:2:2 chroma is left to the outer one. */
bool px_remap_packed(PxGraph *graph, const PxNode *merge) {
    for (const PxNode *later = merge->next; later; later = later->next)
        if (px_node_is(later, "merge") &&
            (later->in[0].view.plane == merge->out[0] || later->in[1].view.plane == merge->out[0]))
            return false;
    PxTrace trace;
    return px_trace(merge, &trace) && (trace.kinds & 1U << PX_HOP_SPLIT) && remap(graph, &trace);
}

/* A mirror gains only where it would need a copy of the frame's row. */
bool px_remap_plane(PxGraph *graph, const PxNode *node) {
    if (px_node_is(node, "mirror") && node->in[0].view.plane->role == PX_PLANE_STREAMED)
        return false;
    PxTrace trace;
    return px_trace(node, &trace) && remap(graph, &trace);
}

PxNode *px_add_stepping_node(PxGraph *graph, const PxKernel *kernel, const PxTrace *trace,
                             PxReach reach) {
    PxNode *node = px_add_node(graph, kernel, trace->width, trace->root->height);
    PxPort *port = px_read(node, trace->source, 0);
    const PxNode *pick = px_maker(&trace->source);
    if (px_node_is(pick, "copy") && px_has_plain_rows(&trace->source)) {
        port->view = pick->in[0].view;
        port->first_rows = pick->in[0].first_rows;
    }
    port->view.offset += (uint32_t)reach.first;
    port->view.row_bytes = (uint32_t)(reach.end - reach.first);
    px_take_over(graph, node, trace->root->out[0], 8);
    return node;
}

static bool repeats(const int32_t *step, int32_t words, int32_t period, int32_t advance) {
    for (int32_t i = 0; i < words; i++)
        if (step[period * words + i] - step[i] != (i == 0 ? 0 : advance))
            return false;
    return true;
}

/* The row's ends may break the rule, as their windows are moved inside. A last step that overlaps
 * stays out. */
void px_find_regular_steps(PxNode *node) {
    const int32_t *steps = node->table[PX_STEPS].data;
    const int32_t words =
        (int32_t)(node->table[PX_STEPS].bytes / sizeof *steps / px_step_count(node->width));
    const int32_t count = (int32_t)node->width / PX_STEP_BYTES;
    for (int32_t period = 1; period <= 3 && count > 2 * period; period += 2) {
        const int32_t advance = steps[(1 + period) * words + 1] - steps[words + 1];
        const int32_t first = !repeats(steps, words, period, advance);
        int32_t end = first + period;
        while (end < count && repeats(steps + (end - period) * words, words, period, advance))
            end++;
        if (2 * end < count + 2 * period)
            continue;
        node->shape[PX_STEP_PERIOD] = period;
        node->value[PX_STEP_REGULAR] = first;
        node->value[PX_STEP_REGULAR_END] = end - (end - first) % period;
        node->value[PX_STEP_ADVANCE] = advance;
        return;
    }
}

/* A ratio of small numbers has few patterns, which then stay in the cache. */
int32_t px_keep_pattern(const uint8_t *patterns, int32_t *used, int32_t bytes) {
    enum { MOST_COMPARED = 16 };
    for (int32_t at = PX_MAX(*used - MOST_COMPARED * bytes, 0); at < *used; at += bytes)
        if (memcmp(patterns + at, patterns + *used, (size_t)bytes) == 0)
            return at;
    *used += bytes;
    return *used - bytes;
}
