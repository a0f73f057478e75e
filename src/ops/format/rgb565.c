/* RGB in 16-bit words: 5:6:5 or 5:5:5, in either byte order. */
#include "ops/format/colour_kernels.h"

static void unpack_row(const PxRows *rows) {
    const uint8_t *in = rows->in[0];
    const size_t high = !rows->node->shape[PX_RGB_WORD_BIG_ENDIAN];
    const int32_t bits = 6 - rows->node->shape[PX_RGB_WORD_SHORT_GREEN];
    for (size_t x = 0; x < rows->count; x++) {
        const int32_t word = in[2 * x + 1 - high] | in[2 * x + high] << 8;
        const int32_t red = word >> (5 + bits) & 31, blue = word & 31;
        const int32_t green = word >> 5 << (8 - bits) & 255;
        rows->out[PX_R][x] = (uint8_t)(red << 3 | red >> 2);
        rows->out[PX_G][x] = (uint8_t)(green | green >> bits);
        rows->out[PX_B][x] = (uint8_t)(blue << 3 | blue >> 2);
    }
}
PX_PLACELESS_KERNEL(unpack_rgb565, unpack_row, 1);

static void pack_row(const PxRows *rows) {
    const size_t high = !rows->node->shape[PX_RGB_WORD_BIG_ENDIAN];
    const int32_t bits = 6 - rows->node->shape[PX_RGB_WORD_SHORT_GREEN];
    for (size_t x = 0; x < rows->count; x++) {
        const int32_t word = rows->in[PX_R][x] >> 3 << (5 + bits) |
                             rows->in[PX_G][x] >> (8 - bits) << 5 | rows->in[PX_B][x] >> 3;
        rows->out[0][2 * x + 1 - high] = (uint8_t)word;
        rows->out[0][2 * x + high] = (uint8_t)(word >> 8);
    }
}
PX_PLACELESS_KERNEL(pack_rgb565, pack_row, 1);

static void set_layout(PxNode *node, const PxFormat *format) {
    node->shape[PX_RGB_WORD_BIG_ENDIAN] = format->big_endian;
    node->shape[PX_RGB_WORD_SHORT_GREEN] = format->short_green;
}

void px_unpack_rgb565(PxGraph *graph, PxView packed, const PxFormat *format, PxView rgb[3]) {
    PxNode *node =
        px_add_node(graph, &px_unpack_rgb565_kernel, packed.row_bytes / 2, packed.height);
    set_layout(node, format);
    px_read(node, packed, 16);
    for (uint32_t i = 0; i < 3; i++)
        rgb[i] = px_write(graph, node, 8);
}

PxView px_pack_rgb565(PxGraph *graph, const PxView rgb[3], const PxFormat *format) {
    PxNode *node = px_add_node(graph, &px_pack_rgb565_kernel, rgb[0].row_bytes, rgb[0].height);
    set_layout(node, format);
    for (uint32_t i = 0; i < 3; i++)
        px_read(node, rgb[i], 8);
    return px_write(graph, node, 16);
}
