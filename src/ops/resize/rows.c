/* The vertical pass of a resize. */
#include "base/maths.h"
#include "ops/planes/planes.h"
#include "ops/resize/passes.h"

static void resize_row(const PxRows *rows) {
    const size_t taps = (size_t)rows->node->shape[PX_RESIZE_TAPS];
    const int32_t shift = rows->node->value[PX_RESIZE_SHIFT];
    const int16_t *weights =
        (const int16_t *)rows->node->table[PX_RESIZE_WEIGHTS].data + rows->y * taps;
    for (size_t x = 0; x < rows->count; x++) {
        int32_t sum = 1 << (shift - 1);
        for (size_t tap = 0; tap < taps; tap++)
            sum += rows->in[tap][x] * weights[tap];
        rows->out[0][x] = (uint8_t)(sum >> shift);
    }
}
PX_PLACELESS_KERNEL(resize_rows, resize_row, 1);

static PxView weigh_rows(PxGraph *graph, PxView view, uint32_t height, const PxTaps *taps) {
    PxNode *node = px_add_node(graph, &px_resize_rows_kernel, view.row_bytes, height);
    node->counts_taps = true;
    node->shape[PX_RESIZE_TAPS] = (int32_t)taps->count;
    node->value[PX_RESIZE_SHIFT] = taps->shift;
    node->table[PX_RESIZE_WEIGHTS] =
        (PxTable){taps->weights, sizeof(int16_t) * taps->count * height};
    PxPort *port = px_read(node, view, 8);
    port->taps = taps->count;
    port->first_rows = taps->first;
    port->border = PX_BORDER_CLAMP;
    return px_write(graph, node, 8);
}

void px_resize_rows(PxGraph *graph, PxView *views, uint32_t count, const PxAxis *axis) {
    const bool nearest = axis->filter == PX_FILTER_NEAREST;
    const bool bilinear = axis->filter == PX_FILTER_BILINEAR;
    PxTaps taps;
    if (count == 0 || px_axis_is_identity(axis) ||
        !px_make_taps(graph, axis, nearest ? 1 : 2, bilinear ? PX_BILINEAR_SHIFT : 0, &taps))
        return;
    for (uint32_t i = 0; i < count; i++) {
        if (nearest)
            views[i] = px_pick_rows(graph, views[i], axis->size, taps.first);
        else if (bilinear)
            views[i] = px_blend_rows(graph, views[i], axis->size, taps.first, taps.weights);
        else
            views[i] = weigh_rows(graph, views[i], axis->size, &taps);
    }
}
