#include "base/maths.h"
#include "ops/planes/planes.h"

static void split_row(const PxRows *rows) {
    const size_t ways = (size_t)rows->node->shape[PX_SHAPE_WAYS];
    for (size_t part = 0; part < ways; part++) {
        const uint8_t *in = rows->in[0] + part;
        uint8_t *out = rows->out[part];
        if (rows->node->used_outputs >> part & 1)
            for (size_t x = 0, count = rows->count; x < count; x++)
                out[x] = in[x * ways];
    }
}
PX_POINT_KERNEL(split, split_row, 1);

static void merge_row(const PxRows *rows) {
    const size_t ways = (size_t)rows->node->shape[PX_SHAPE_WAYS];
    for (size_t part = 0; part < ways; part++) {
        const uint8_t *in = rows->in[part];
        uint8_t *out = rows->out[0] + part;
        for (size_t x = 0, count = rows->count; x < count; x++)
            out[x * ways] = in[x];
    }
}
PX_POINT_KERNEL(merge, merge_row, 1);

void px_split(PxGraph *graph, PxView view, uint32_t ways, PxView *parts) {
    PxNode *node = px_add_node(graph, &px_split_kernel, view.row_bytes / ways, view.height);
    node->shape[PX_SHAPE_WAYS] = (int32_t)ways;
    px_read(node, view, 8 * ways);
    for (uint32_t part = 0; part < ways; part++)
        parts[part] = px_write(graph, node, 8);
}

PxView px_merge(PxGraph *graph, const PxView *parts, uint32_t ways) {
    const PxNode *split = px_sole_producer(parts, ways);
    if (graph->fuse && split && split->kernel == &px_split_kernel)
        return split->in[0].view;

    uint32_t width = 0;
    for (uint32_t part = 0; part < ways; part++)
        width = PX_MAX(width, parts[part].row_bytes);
    PxNode *node = px_add_node(graph, &px_merge_kernel, width, parts[0].height);
    node->shape[PX_SHAPE_WAYS] = (int32_t)ways;
    for (uint32_t part = 0; part < ways; part++) {
        PxPort *port = px_read(node, parts[part], 8);
        port->right = width - parts[part].row_bytes;
        port->border = PX_BORDER_CLAMP;
    }
    return px_write(graph, node, 8 * ways);
}
