#include "ops/shortcuts/trace.h"

#include "ops/resize/passes.h"

static PxHopKind kind_of(const PxNode *node) {
    static const char *const kernels[] = {
        [PX_HOP_FILL] = "fill",     [PX_HOP_SPLIT] = "split",      [PX_HOP_MERGE] = "merge",
        [PX_HOP_MIRROR] = "mirror", [PX_HOP_NEAR] = "resize_near", [PX_HOP_FAR] = "resize_far"};
    for (PxHopKind kind = PX_HOP_FILL; kind <= PX_HOP_FAR; kind++)
        if (px_node_is(node, kernels[kind]))
            return kind;
    return PX_HOP_SOURCE;
}

static bool reaches_source(PxTrace *trace, PxView view) {
    view.offset = 0;
    view.row_bytes = view.plane->row_bytes;
    if (!trace->source.plane)
        trace->source = view;
    return px_view_equal(&trace->source, &view);
}

/* `node` makes the view, or is NULL where the trace must end. A resize rounds, so the bytes that it
 * weighs must not be means themselves. */
static const PxHop *add_hop(PxTrace *trace, const PxView *view, const PxNode *node, bool weighed) {
    if (trace->hop_count == PX_MAX_HOPS)
        return NULL;
    PxHop *hop = &trace->hops[trace->hop_count++];
    *hop = (PxHop){kind_of(node), node, (int32_t)view->offset, (int32_t)view->row_bytes - 1};
    if (weighed && (hop->kind >= PX_HOP_NEAR || hop->kind == PX_HOP_FILL))
        hop->kind = PX_HOP_SOURCE;
    trace->kinds |= 1U << hop->kind;
    if (!node || hop->kind == PX_HOP_SOURCE)
        return reaches_source(trace, *view) ? hop : NULL;

    if (hop->kind >= PX_HOP_NEAR) {
        trace->taps = PX_MAX(trace->taps, (uint32_t)node->shape[PX_RESIZE_TAPS]);
        weighed = true;
    }
    hop->part = (int32_t)px_output_index(view->plane);
    for (uint32_t i = 0; i < node->input_count; i++) {
        const PxView input = px_rows_behind(view, node->in[i].view);
        const bool goes_on = trace->hops[0].kind == PX_HOP_MERGE;
        hop->inputs[i] = add_hop(trace, &input, goes_on ? px_maker(&input) : NULL, weighed);
        if (!hop->inputs[i])
            return NULL;
    }
    return hop;
}

bool px_trace(const PxNode *root, PxTrace *trace) {
    const PxView result = px_view_of(root->out[0]);
    *trace = (PxTrace){.root = root, .width = result.row_bytes};
    return add_hop(trace, &result, root, false) && trace->source.plane &&
           trace->taps <= PX_MAX_TRACED_TAPS;
}

/* Follows byte `*x` of a view to the first hop that does more than move it. */
static const PxHop *follow(const PxHop *hop, int32_t *x) {
    for (;;) {
        *x = PX_MIN(*x, hop->last) + hop->offset; /* a short part of a merge repeats its last */
        int32_t input = 0;
        if (hop->kind == PX_HOP_SPLIT) {
            *x = *x * (int32_t)hop->node->output_count + hop->part;
        } else if (hop->kind == PX_HOP_MERGE) {
            input = *x % (int32_t)hop->node->input_count;
            *x /= (int32_t)hop->node->input_count;
        } else if (hop->kind == PX_HOP_MIRROR) {
            *x = (int32_t)hop->node->width - 1 - *x;
        } else {
            return hop;
        }
        hop = hop->inputs[input];
    }
}

void px_trace_byte(const PxTrace *trace, uint32_t x, PxMean *mean) {
    int32_t at = (int32_t)x;
    const PxHop *hop = follow(trace->hops, &at);
    const PxNode *node = hop->node;
    mean->count = hop->kind == PX_HOP_SOURCE;
    mean->at[0] = at;
    mean->weight[0] = 1;
    mean->shift = 0;
    mean->fill = hop->kind == PX_HOP_FILL ? node->value[PX_FILL_LEVEL] : 0;
    if (hop->kind < PX_HOP_NEAR)
        return;

    const size_t taps = (size_t)node->shape[PX_RESIZE_TAPS], output = (size_t)at;
    const int16_t *weights = node->table[PX_RESIZE_WEIGHTS].data;
    const int32_t *first = node->table[PX_RESIZE_FIRST].data;
    mean->shift = node->value[PX_RESIZE_SHIFT];
    for (size_t tap = 0; tap < taps; tap++) {
        const int32_t weight =
            weights[hop->kind == PX_HOP_NEAR ? px_near_weight_index(output, tap, taps)
                                             : output * taps + tap];
        if (weight == 0)
            continue;
        mean->at[mean->count] = first[output] + (int32_t)tap;
        follow(hop->inputs[0], &mean->at[mean->count]);
        mean->weight[mean->count++] = weight;
    }
}
