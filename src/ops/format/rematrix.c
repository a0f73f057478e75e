/* From one YUV matrix and range to another, without passing through RGB. */
#include "base/maths.h"
#include "ops/format/colour_kernels.h"

static void rematrix_row(const PxRows *rows) {
    const int32_t *k = rows->node->value;
    for (size_t x = 0; x < rows->count; x++) {
        const int32_t sum = rows->in[0][x] * k[0] + rows->in[1][x] * k[1] + rows->in[2][x] * k[2];
        rows->out[0][x] = px_saturate((sum + k[PX_REMATRIX_BIAS]) >> PX_REMATRIX_SHIFT);
    }
}
PX_KERNEL(rematrix, rematrix_row, 1, 0);

static double converted(const double yuv[3], uint32_t component, const PxColourSpace *from,
                        const PxColourSpace *to) {
    double rgb[3], result[3];
    px_yuv_to_rgb(from, yuv, rgb);
    px_rgb_to_yuv(to, rgb, result);
    return result[component];
}

PxView px_rematrix(PxGraph *graph, const PxView yuv[3], uint32_t component,
                   const PxColourSpace *from, const PxColourSpace *to) {
    const double one = 1 << PX_REMATRIX_SHIFT;
    const double neutral[3] = {128, 128, 128};
    const double base = converted(neutral, component, from, to);
    PxNode *node =
        px_add_node(graph, &px_rematrix_kernel, yuv[component].row_bytes, yuv[component].height);
    node->value[PX_REMATRIX_BIAS] = px_round((base + 0.5) * one);
    for (uint32_t i = PX_Y; i <= PX_V; i++) {
        double raised[3] = {128, 128, 128};
        raised[i]++;
        node->value[i] = px_round((converted(raised, component, from, to) - base) * one);
        node->value[PX_REMATRIX_BIAS] -= 128 * node->value[i];
        /* The new chroma does not depend on luma. A chroma plane fills that port, since it has the
         * right size. */
        px_read(node, yuv[i == PX_Y ? component : i], 8);
    }
    return px_write(graph, node, 8);
}
