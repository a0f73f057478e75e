#include "ops/demosaic/demosaic.h"
#include "vec/integers.h"

/* light * gain >> PX_SHADING_SHIFT, or at least 32767 where that does not fit. */
PX_INLINE v8 shade(v8 light, v8 gain) {
#if defined(PX_VEC_NEON)
    v8 wide[2];
    v16_mul_wide(light, gain, false, wide);
    return (v8)vcombine_u16(vqshrn_n_u32((uint32x4_t)wide[0], PX_SHADING_SHIFT),
                            vqshrn_n_u32((uint32x4_t)wide[1], PX_SHADING_SHIFT));
#else
    const v8 high = v16_min(v16_mul_high(light, gain), v16_splat((1 << PX_SHADING_SHIFT) - 1));
    return v8_or(X86(slli_epi16)(high, 16 - PX_SHADING_SHIFT),
                 v16_shr(v16_mul(light, gain), PX_SHADING_SHIFT));
#endif
}

static void shading_row(const PxRows *rows) {
    const v8 white = v16_splat((uint32_t)rows->node->value[PX_SHADING_WHITE]);
    const uint8_t *light = rows->in[0], *gains = rows->in[1];
    uint8_t *out = rows->out[0];
    for (const uint8_t *end = out + 2 * rows->count; out != end;) {
        vec_prefetch_far(gains);
        PX_UNROLL
        for (size_t i = 0; i < 2; i++)
            v8_put(&out, v16_min_unsigned(shade(v8_next(&light), v8_next(&gains)), white));
    }
}
PX_VEC_VARIANT(shading, shading_row, VEC_BYTES);
