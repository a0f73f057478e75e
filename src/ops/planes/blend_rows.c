#include "ops/planes/planes.h"

static void blend_row(const PxRows *rows) {
    const int16_t *weights =
        (const int16_t *)rows->node->table[PX_BLEND_WEIGHTS].data + (size_t)2 * rows->y;
    const int32_t upper_weight = weights[0], lower_weight = weights[1];
    const uint8_t *upper = rows->in[0], *lower = rows->in[1];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x++)
        out[x] = (uint8_t)((upper[x] * upper_weight + lower[x] * lower_weight + 128) >> 8);
}
PX_PLACELESS_KERNEL(blend_rows, blend_row, 1);

PxView px_blend_rows(PxGraph *graph, PxView view, uint32_t height, const int32_t *first_rows,
                     const int16_t *weights) {
    PxNode *node = px_add_node(graph, &px_blend_rows_kernel, view.row_bytes, height);
    node->table[PX_BLEND_WEIGHTS] = (PxTable){weights, 2 * sizeof *weights * height};
    PxPort *port = px_read(node, view, 8);
    port->taps = 2;
    port->first_rows = first_rows;
    port->border = PX_BORDER_CLAMP;
    return px_write(graph, node, 8);
}
