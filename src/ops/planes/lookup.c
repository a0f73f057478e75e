#include "ops/planes/planes.h"

static void lookup_row(const PxRows *rows) {
    const uint8_t *table = rows->node->table[PX_LOOKUP_LEVELS].data;
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x++)
        out[x] = table[in[x]];
}
PX_POINT_KERNEL(lookup, lookup_row, 1);

PxView px_lookup(PxGraph *graph, PxView view, const uint8_t *table) {
    PxNode *node = px_add_filter(graph, &px_lookup_kernel, view, 0);
    node->table[PX_LOOKUP_LEVELS] = (PxTable){table, 256};
    return px_view_of(node->out[0]);
}
