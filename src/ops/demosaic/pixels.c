/* The demosaic kernel in scalar C: the formulas that every back end follows. */
#include "ops/demosaic/demosaic.h"

PX_INLINE int32_t average(int32_t a, int32_t b) {
    return (a + b + 1) >> 1;
}

PX_INLINE int32_t light_at(const uint8_t *row, ptrdiff_t x) {
    return ((const uint16_t *)(const void *)row)[x];
}

PX_INLINE int32_t corrected(int32_t light, int32_t correction) {
    return px_clamp(light + correction, 0, PX_LIGHT_WHITE);
}

/* `in` points at the pixel's own row among the taps. Malvar, He and Cutler's filter is the bilinear
 * one, corrected by how far the pixel stands out from others of its colour. */
PX_INLINE void interpolate(const uint8_t *const *in, ptrdiff_t x, bool is_green, bool malvar,
                           PxMosaicRow row, int32_t rgb[3]) {
    const int32_t centre = light_at(in[0], x);
    const int32_t across = average(light_at(in[0], x - 1), light_at(in[0], x + 1));
    const int32_t down = average(light_at(in[-1], x), light_at(in[1], x));
    const int32_t corners = average(average(light_at(in[-1], x - 1), light_at(in[1], x - 1)),
                                    average(light_at(in[-1], x + 1), light_at(in[1], x + 1)));
    rgb[row.own] = is_green ? across : centre;
    rgb[PX_G] = is_green ? centre : average(across, down);
    rgb[row.absent] = is_green ? down : corners;
    if (!malvar)
        return;
    const int32_t far_across = average(light_at(in[0], x - 2), light_at(in[0], x + 2));
    const int32_t far_down = average(light_at(in[-2], x), light_at(in[2], x));
    if (is_green) {
        const int32_t half = (centre - corners) >> 1;
        rgb[row.own] = corrected(across, half + ((average(centre, far_down) - far_across) >> 2));
        rgb[row.absent] = corrected(down, half + ((average(centre, far_across) - far_down) >> 2));
    } else {
        const int32_t excess = centre - average(far_across, far_down);
        rgb[PX_G] = corrected(rgb[PX_G], excess >> 1);
        rgb[row.absent] = corrected(corners, (excess >> 1) + (excess >> 2));
    }
}

PX_INLINE void read_cell(const uint8_t *const *in, ptrdiff_t x, PxMosaicRow top, int32_t rgb[3]) {
    const ptrdiff_t own = 2 * x + (ptrdiff_t)top.parity, other = own ^ 1;
    rgb[top.own] = light_at(in[0], own);
    rgb[PX_G] = average(light_at(in[0], other), light_at(in[1], own));
    rgb[top.absent] = light_at(in[1], other);
}

PX_INLINE uint8_t apply_curve(const PxNode *node, int32_t light) {
    if (light == 0)
        return 0;
    const PxCurve *curve = node->table[PX_DEMOSAIC_CURVE].data;
    const int32_t octave = __builtin_clz((uint32_t)light) - 16;
    const int32_t s = (light << octave) - 65536;
    const int32_t slope = node->value[PX_CURVE_SLOPE] + px_mul_q15(s, node->value[PX_CURVE_BEND]);
    return (uint8_t)(curve->top[octave] -
                     px_mul_q15(px_mul_q15(s, slope), 2 * curve->drop[octave]));
}

PX_INLINE uint8_t level_of(const PxNode *node, const int32_t rgb[3], size_t channel) {
    const bool has_matrix = node->shape[PX_DEMOSAIC_HAS_MATRIX];
    int32_t light = rgb[channel];
    if (has_matrix) {
        const int32_t *k = &node->value[PX_DEMOSAIC_MATRIX + 3 * channel];
        light = px_clamp((k[PX_R] * rgb[PX_R] + k[PX_G] * rgb[PX_G] + k[PX_B] * rgb[PX_B]) >>
                             PX_MATRIX_SHIFT,
                         0, UINT16_MAX);
    }
    if (node->shape[PX_DEMOSAIC_HAS_CURVE])
        return apply_curve(node, light);
    const int32_t shift = PX_PLAIN_SHIFT + has_matrix;
    return px_saturate((light + (1 << (shift - 1))) >> shift);
}

static void demosaic_row(const PxRows *rows) {
    const PxNode *node = rows->node;
    const int32_t method = node->shape[PX_DEMOSAIC_METHOD];
    const PxMosaicRow row = px_mosaic_row(node, method == PX_HALF ? 0 : rows->y);
    for (size_t x = 0; x < rows->count; x++) {
        int32_t rgb[3] = {0};
        if (method == PX_HALF)
            read_cell(rows->in, (ptrdiff_t)x, row, rgb);
        else
            interpolate(rows->in + node->in[0].taps / 2, (ptrdiff_t)x,
                        (rows->x + x) % 2 != row.parity, method == PX_MALVAR, row, rgb);
        for (size_t channel = PX_R; channel <= PX_B; channel++)
            rows->out[channel][x] = level_of(node, rgb, channel);
    }
}
PX_KERNEL(demosaic, demosaic_row, 1, 0);

PxNode *px_add_demosaic_node(PxGraph *graph, PxView light, PxDemosaicMethod method) {
    const uint32_t halves = method == PX_HALF;
    PxNode *node = px_add_node(graph, &px_demosaic_kernel, light.row_bytes / 2 >> halves,
                               light.height >> halves);
    node->shape[PX_DEMOSAIC_METHOD] = (int32_t)method;
    light.sample_bytes = 2;
    if (halves) {
        PxPort *port = px_read(node, light, 32);
        port->taps = 2;
        port->step = 2;
    } else {
        px_read_window(node, light, method == PX_MALVAR ? 2 : 1);
    }
    return node;
}
