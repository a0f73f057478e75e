#include "base/maths.h"
#include "ops/format/colour_kernels.h"

/* The weights sum to at most 256, so the total fits 16 bits unsigned. */
static void luma_row(const PxRows *rows) {
    const int32_t *k = rows->node->value;
    const uint8_t *red = rows->in[PX_R], *green = rows->in[PX_G], *blue = rows->in[PX_B];
    for (size_t x = 0; x < rows->count; x++)
        rows->out[0][x] = (uint8_t)((red[x] * k[PX_R] + green[x] * k[PX_G] + blue[x] * k[PX_B] +
                                     k[PX_LUMA_BIAS]) >>
                                    8);
}
PX_PLACELESS_KERNEL(rgb_to_luma, luma_row, 1);

/* Four samples, 0..1020: a cell that is not 2x2 counts its rows or columns twice. */
static int32_t cell_sum(const PxRows *rows, size_t channel, size_t x) {
    const size_t taps = rows->node->in[0].taps;
    const size_t halves = (size_t)rows->node->shape[PX_SHAPE_HALVES];
    const uint8_t *top = rows->in[channel * taps] + (x << halves);
    const uint8_t *bottom = rows->in[(channel + 1) * taps - 1] + (x << halves);
    return top[0] + top[halves] + bottom[0] + bottom[halves];
}

/* The differences are Q7 within +-32640, and the chroma Q7 within +-16320. */
static void chroma_row(const PxRows *rows) {
    const int32_t *k = rows->node->value;
    for (size_t x = 0; x < rows->count; x++) {
        const int32_t green = cell_sum(rows, PX_G, x);
        const int32_t blue = (cell_sum(rows, PX_B, x) - green) * 32;
        const int32_t red = (cell_sum(rows, PX_R, x) - green) * 32;
        const int32_t u = px_mul_q15(blue, k[PX_U_BLUE]) + px_mul_q15(red, k[PX_U_RED]);
        const int32_t v = px_mul_q15(blue, k[PX_V_BLUE]) + px_mul_q15(red, k[PX_V_RED]);
        rows->out[0][x] = px_saturate(((u + 64) >> 7) + 128);
        rows->out[1][x] = px_saturate(((v + 64) >> 7) + 128);
    }
}
PX_PLACELESS_KERNEL(rgb_to_chroma, chroma_row, 1);

static PxView add_luma(PxGraph *graph, const PxView rgb[3], const PxColourSpace *to) {
    PxNode *node = px_add_node(graph, &px_rgb_to_luma_kernel, rgb[0].row_bytes, rgb[0].height);
    const double scale = 256 * to->luma_scale;
    int32_t *k = node->value;
    k[PX_R] = px_round(scale * to->red);
    k[PX_G] = px_round(scale * to->green);
    k[PX_B] = px_round(scale) - k[PX_R] - k[PX_G]; /* gray stays gray */
    k[PX_LUMA_BIAS] = px_round(256 * to->black) + 128;
    for (uint32_t i = PX_R; i <= PX_B; i++)
        px_read(node, rgb[i], 8);
    return px_write(graph, node, 8);
}

void px_rgb_picture_to_yuv(PxGraph *graph, PxPicture *picture, const PxColourSpace *to,
                           const pxl_format_info *format) {
    px_picture_unpack(graph, picture);
    const PxView rgb[3] = {picture->view[PX_R], picture->view[PX_G], picture->view[PX_B]};
    picture->view[PX_Y] = add_luma(graph, rgb, to);
    picture->view_count = 1;
    if (format->family == PXL_FAMILY_GRAY)
        return;

    const uint32_t shift_x = format->chroma_shift_x, shift_y = format->chroma_shift_y;
    PxNode *node = px_add_cell_node(graph, &px_rgb_to_chroma_kernel, rgb, 3, shift_x, shift_y);
    node->value[PX_U_BLUE] = px_round(32768 * to->u_scale * (1 - to->blue));
    node->value[PX_U_RED] = px_round(-32768 * to->u_scale * to->red);
    node->value[PX_V_BLUE] = px_round(-32768 * to->v_scale * to->blue);
    node->value[PX_V_RED] = px_round(32768 * to->v_scale * (1 - to->red));
    picture->view[PX_U] = px_write(graph, node, 8);
    picture->view[PX_V] = px_write(graph, node, 8);
    picture->view_count = 3;
    picture->chroma_shift_x = shift_x;
    picture->chroma_shift_y = shift_y;
}
