#include "base/maths.h"
#include "ops/planes/planes.h"

/* The product and the bias each fit 16 bits, with 1 to 6 bits of fraction. */
static void levels_row(const PxRows *rows) {
    const int32_t factor = rows->node->value[PX_LEVELS_FACTOR];
    const int32_t bias = rows->node->value[PX_LEVELS_BIAS];
    const int32_t shift = rows->node->value[PX_LEVELS_SHIFT];
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x++)
        out[x] = px_saturate((px_mul_q15(in[x] << 7, factor) + bias) >> shift);
}
PX_POINT_KERNEL(levels, levels_row, 1);

PxView px_levels(PxGraph *graph, PxView view, double gain, double offset) {
    const double largest = PX_MAX(px_abs(gain) * 256, px_abs(offset) + 1);
    int32_t shift = 6;
    while (largest * (1 << shift) > INT16_MAX)
        shift--;
    PxNode *node = px_add_filter(graph, &px_levels_kernel, view, 0);
    node->value[PX_LEVELS_FACTOR] = px_round(gain * (256 << shift));
    node->value[PX_LEVELS_BIAS] = px_round((offset + 0.5) * (1 << shift));
    node->value[PX_LEVELS_SHIFT] = shift;
    return px_view_of(node->out[0]);
}
