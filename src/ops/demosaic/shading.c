/* Multiplies each sample's light by a gain of its own. */
#include "ops/demosaic/demosaic.h"

static void shading_row(const PxRows *rows) {
    const uint32_t white = (uint32_t)rows->node->value[PX_SHADING_WHITE];
    for (size_t x = 0; x < rows->count; x++) {
        const uint32_t product =
            px_sample(rows->in[0], x, 16, 0) * px_sample(rows->in[1], x, 16, 0);
        px_put_word(rows->out[0], x, PX_MIN(product >> PX_SHADING_SHIFT, white));
    }
}
PX_POINT_KERNEL(shading, shading_row, 1);

PxView px_add_shading(PxGraph *graph, const PxNode *levels, const uint8_t *gains) {
    const uint32_t row_bytes = 2 * levels->width;
    PxView light = px_view_of(levels->out[0]);
    PxView table = px_constant_plane(graph, gains, row_bytes, levels->height, (ptrdiff_t)row_bytes);
    light.sample_bytes = table.sample_bytes = 2;
    PxNode *node = px_add_node(graph, &px_shading_kernel, levels->width, levels->height);
    node->value[PX_SHADING_WHITE] = levels->value[PX_MOSAIC_WHITE];
    px_read(node, light, 16);
    px_read(node, table, 16);
    return px_write_words(graph, node);
}
