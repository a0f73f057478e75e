/* Plans a box: halving or quartering by equal weights, both passes in one kernel. */
#include "ops/shortcuts/kernels.h"
#include "ops/shortcuts/trace.h"

PX_SHORTCUT_KERNEL(box, .pointwise = false);

/* Whether each row of the node is the plain mean of `taps` rows. */
static bool averages_rows(const PxNode *node, uint32_t taps) {
    const bool blends = px_node_is(node, "blend_rows");
    if ((!blends && !px_node_is(node, "resize_rows")) || node->in[0].taps != taps)
        return false;
    const int16_t *weights = node->table[blends ? PX_BLEND_WEIGHTS : PX_RESIZE_WEIGHTS].data;
    for (size_t i = 0; i < (size_t)node->height * taps; i++)
        if (weights[i] != weights[0])
            return false;
    return true;
}

/* Whether each pixel is the plain mean of the first one's columns, moved on by `cell` pixels. */
static bool averages_columns(const PxTrace *trace, const PxMean *first, int32_t size,
                             int32_t cell) {
    for (int32_t x = 0; x < (int32_t)trace->width; x++) {
        PxMean mean;
        px_trace_byte(trace, (uint32_t)x, &mean);
        if (mean.count != first->count)
            return false;
        const int32_t start = first->at[0] + (x & -size) * cell + (x & (size - 1));
        for (int32_t tap = 0; tap < (int32_t)mean.count; tap++)
            if (mean.at[tap] != start + tap * size || mean.weight[tap] != mean.weight[0])
                return false;
    }
    return true;
}

bool px_try_box(PxGraph *graph, const PxTrace *trace) {
    const PxNode *rows = px_maker(&trace->source);
    PxMean first;
    px_trace_byte(trace, 0, &first);
    const int32_t taps = (int32_t)first.count;
    if ((taps != 2 && taps != 4) || trace->width < PX_BOX_LEAST_BYTES ||
        !px_has_plain_rows(&trace->source) || !averages_rows(rows, first.count))
        return false;
    const int32_t size = first.at[1] - first.at[0];
    if ((size != 1 && size != 2 && size != 4) || trace->width % (uint32_t)size != 0)
        return false;

    for (int32_t cell = taps; cell <= 4; cell += 2) {
        const int32_t start = first.at[0] - (cell - taps) / 2 * size;
        const uint32_t bytes = trace->width * (uint32_t)cell;
        if (start < 0 || (uint32_t)start + bytes > trace->source.row_bytes ||
            !averages_columns(trace, &first, size, cell))
            continue;
        PxNode *node = px_add_like(graph, &px_box_kernel, rows);
        node->width = trace->width;
        node->shape[PX_BOX_PIXEL_BYTES] = size;
        node->in[0].bits = 8 * (uint32_t)cell;
        node->in[0].view.offset += (uint32_t)start;
        node->in[0].view.row_bytes = bytes;
        px_take_over(graph, node, trace->root->out[0], 8);
        return true;
    }
    return false;
}
