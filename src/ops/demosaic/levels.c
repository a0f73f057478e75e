/* The black level and the gains. */
#include "ops/demosaic/demosaic.h"

PX_INLINE void levels_as(const PxRows *rows, uint32_t bits) {
    const int32_t *k = rows->node->value;
    const int32_t halves = k[PX_MOSAIC_HALVES];
    for (size_t x = 0; x < rows->count; x++) {
        const size_t place = x % 2 + 2 * (size_t)(rows->y % 2);
        const int32_t v = (int32_t)px_sample(rows->in[0], x, bits, (uint32_t)k[PX_SAMPLE_SHIFT]);
        const int32_t d =
            px_clamp((v - k[PX_MOSAIC_BLACK]) >> halves, 0, k[PX_MOSAIC_LIMIT + place]);
        const int32_t light =
            d * k[PX_MOSAIC_WHOLE + place] + px_mul_q15(d, k[PX_MOSAIC_FRACTION + place]);
        px_put_word(rows->out[0], x, (uint32_t)PX_MIN(light, k[PX_MOSAIC_WHITE]));
    }
}
PX_SAMPLE_CASES(levels_row, levels_as)
PX_KERNEL(mosaic_levels, levels_row, PX_MIPI_GROUP, 0);

void px_set_mosaic_gains(PxNode *node, const double gains[3]) {
    const PxMosaicLevels *levels = node->context;
    int32_t *k = node->value;
    /* A gain of 2 clips the upper half of the samples, and what is left fits 15 bits. */
    const double weakest = PX_MIN(PX_MIN(gains[PX_R], gains[PX_G]), gains[PX_B]) * levels->gain;
    k[PX_MOSAIC_HALVES] = levels->span > INT16_MAX && weakest < 2;
    const int32_t span = (int32_t)levels->span >> k[PX_MOSAIC_HALVES];
    const double white = k[PX_MOSAIC_WHITE];
    for (uint32_t place = 0; place < 4; place++) {
        const uint32_t from_red = place ^ levels->phase;
        const double gain = PX_MIN(gains[(from_red + 1) / 2] * levels->gain * white / span, white);
        const int32_t whole = px_floor(gain);
        const int32_t limit = gain * span > white ? px_ceil(white / gain) : span;
        k[PX_MOSAIC_LIMIT + place] = PX_MIN(PX_MIN(limit, span), INT16_MAX);
        k[PX_MOSAIC_WHOLE + place] = whole;
        k[PX_MOSAIC_FRACTION + place] = PX_MIN(px_round((gain - whole) * 32768), INT16_MAX);
    }
}

PxNode *px_add_mosaic_levels(PxGraph *graph, const PxPicture *picture, PxMosaicLevels *levels,
                             int32_t light) {
    PxNode *node = px_add_sample_node(graph, &px_mosaic_levels_kernel, picture);
    node->context = levels;
    node->value[PX_MOSAIC_BLACK] = (int32_t)levels->black;
    node->value[PX_MOSAIC_WHITE] = light;
    px_write_words(graph, node);
    return node;
}
