#include "ops/demosaic/demosaic.h"
#include "ops/depth/samples_vec.h"

#if defined(__arm__)

void px_mosaic_levels_armv7(const uint8_t *in, uint8_t *out, size_t count,
                            const uint32_t constants[8]);

static uint32_t pair(int32_t even, int32_t odd) {
    return (uint16_t)even | (uint32_t)odd << 16;
}

static void levels_row(const PxRows *rows) {
    const int32_t *k = rows->node->value;
    const int32_t *cell = k + 2 * (size_t)(rows->y % 2);
    const int32_t halves = k[PX_MOSAIC_HALVES];
    const uint32_t constants[8] = {
        pair(k[PX_MOSAIC_BLACK], k[PX_MOSAIC_BLACK]),
        pair(cell[PX_MOSAIC_LIMIT], cell[PX_MOSAIC_LIMIT + 1]),
        pair(cell[PX_MOSAIC_WHOLE], cell[PX_MOSAIC_WHOLE + 1]),
        pair(cell[PX_MOSAIC_FRACTION], cell[PX_MOSAIC_FRACTION + 1]),
        pair(k[PX_MOSAIC_WHITE], k[PX_MOSAIC_WHITE]),
        pair(-k[PX_SAMPLE_SHIFT], -k[PX_SAMPLE_SHIFT]),
        pair(-halves, -halves),
        rows->node->in[0].bits,
    };
    px_mosaic_levels_armv7(rows->in[0], rows->out[0], rows->count, constants);
}
PX_VEC_VARIANT(mosaic_levels, levels_row, 2 * VEC_BYTES);

#else

PX_INLINE void levels_as(const PxRows *rows, uint32_t bits) {
    const int32_t *k = rows->node->value;
    const int32_t *cell = k + 2 * (size_t)(rows->y % 2);
    const int32_t shift = k[PX_SAMPLE_SHIFT], halves = k[PX_MOSAIC_HALVES];
    const vw black = vw_splat(k[PX_MOSAIC_BLACK]), white = vw_splat(k[PX_MOSAIC_WHITE]);
    const vw limit = vw_alternate(cell[PX_MOSAIC_LIMIT], cell[PX_MOSAIC_LIMIT + 1]);
    const vw whole = vw_alternate(cell[PX_MOSAIC_WHOLE], cell[PX_MOSAIC_WHOLE + 1]);
    const vw fraction = vw_alternate(cell[PX_MOSAIC_FRACTION], cell[PX_MOSAIC_FRACTION + 1]);
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (const uint8_t *end = out + 2 * rows->count; out != end; out += 2 * VEC_BYTES) {
        vw d = vw_sub_saturate_unsigned(load_samples(&in, bits, shift), black);
        d = vw_min_unsigned(bits == 16 ? vw_shr(d, halves) : d, limit);
        vw_store(out, vw_min_unsigned(vw_mla(vw_mul_q15(d, fraction), d, whole), white));
    }
}
PX_SAMPLE_CASES(levels_row, levels_as)
PX_VEC_VARIANT(mosaic_levels, levels_row, VEC_BYTES);

#endif
