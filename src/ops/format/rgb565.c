#include "ops/format/rgb565.h"

#include "ops/format/colour_kernels.h"

static void unpack_row(const PxRows *rows) {
    const uint8_t *in = rows->in[0];
    for (size_t x = 0; x < rows->count; x++) {
        const int32_t word = in[2 * x] | in[2 * x + 1] << 8;
        const int32_t red = word >> 11, green = word >> 5 & 63, blue = word & 31;
        rows->out[PX_R][x] = (uint8_t)(red << 3 | red >> 2);
        rows->out[PX_G][x] = (uint8_t)(green << 2 | green >> 4);
        rows->out[PX_B][x] = (uint8_t)(blue << 3 | blue >> 2);
    }
}
PX_KERNEL(unpack_rgb565, unpack_row, 1, 0);

static void pack_row(const PxRows *rows) {
    for (size_t x = 0; x < rows->count; x++)
        px_store_rgb565(rows->out[0] + 2 * x, rows->in[PX_R][x], rows->in[PX_G][x],
                        rows->in[PX_B][x]);
}
PX_KERNEL(pack_rgb565, pack_row, 1, 0);

void px_unpack_rgb565(PxGraph *graph, PxView packed, PxView rgb[3]) {
    PxNode *node =
        px_add_node(graph, &px_unpack_rgb565_kernel, packed.row_bytes / 2, packed.height);
    px_read(node, packed, 16);
    for (uint32_t i = 0; i < 3; i++)
        rgb[i] = px_write(graph, node, 8);
}

PxView px_pack_rgb565(PxGraph *graph, const PxView rgb[3]) {
    PxNode *node = px_add_node(graph, &px_pack_rgb565_kernel, rgb[0].row_bytes, rgb[0].height);
    for (uint32_t i = 0; i < 3; i++)
        px_read(node, rgb[i], 8);
    return px_write(graph, node, 16);
}
