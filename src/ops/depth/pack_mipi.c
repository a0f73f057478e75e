/* Words to MIPI packing. The samples fit the depth. */
#include "ops/depth/depth.h"

static void pack_row(const PxRows *rows) {
    const uint32_t low_bits = rows->node->out_bits[0] - 8, group = 8 / low_bits;
    uint8_t *out = rows->out[0];
    for (size_t x = 0; x < rows->count; x += group) {
        uint32_t lows = 0;
        for (uint32_t i = 0; i < group; i++) {
            const uint32_t sample = px_sample(rows->in[0], x + i, 16, 0);
            *out++ = (uint8_t)(sample >> low_bits);
            lows |= (sample & ((1U << low_bits) - 1)) << i * low_bits;
        }
        *out++ = (uint8_t)lows;
    }
}
PX_POINT_KERNEL(pack_mipi, pack_row, PX_MIPI_GROUP);

/* The last sample of a row fills its group. */
PxView px_pack_mipi(PxGraph *graph, PxView words, uint32_t bits) {
    const uint32_t samples = words.row_bytes / 2;
    const uint32_t width = (uint32_t)px_round_up(samples, 8 / (bits - 8));
    PxNode *node = px_add_node(graph, &px_pack_mipi_kernel, width, words.height);
    node->shape[PX_MIPI_DEPTH] = (int32_t)bits;
    words.sample_bytes = 2;
    PxPort *port = px_read(node, words, 16);
    port->right = width - samples;
    port->border = PX_BORDER_CLAMP;
    return px_write(graph, node, bits);
}
