#include <string.h>

#include "ops/planes/planes.h"

static void copy_row(const PxRows *rows) {
    memcpy(rows->out[0], rows->in[0], rows->count);
}
PX_POINT_KERNEL(copy, copy_row, 1);

static void fill_row(const PxRows *rows) {
    memset(rows->out[0], rows->node->value[PX_FILL_LEVEL], rows->count);
}
PX_POINT_KERNEL(fill, fill_row, 1);

PxView px_copy(PxGraph *graph, PxView view) {
    return px_pick_rows(graph, view, view.height, NULL);
}

PxView px_pick_rows(PxGraph *graph, PxView view, uint32_t height, const int32_t *rows) {
    PxNode *node = px_add_node(graph, &px_copy_kernel, view.row_bytes, height);
    px_read(node, view, 8)->first_rows = rows;
    PxView copy = px_write(graph, node, 8);
    copy.sample_bytes = view.sample_bytes;
    return copy;
}

PxView px_constant(PxGraph *graph, uint8_t value, uint32_t row_bytes, uint32_t height) {
    PxNode *node = px_add_node(graph, &px_fill_kernel, row_bytes, 1);
    node->value[PX_FILL_LEVEL] = value;
    PxView view = px_write(graph, node, 8);
    view.height = height;
    view.row_step = 0;
    return view;
}
