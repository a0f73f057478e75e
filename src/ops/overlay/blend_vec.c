#include "ops/overlay/blend.h"
#include "vec/vec.h"

/* The sum is at most 65025. With t = sum + 128, (t + (t >> 8)) >> 8 is sum / 255, rounded. */
PX_INLINE v8 blend(v8 under, v8 ink, v8 alpha) {
#if defined(PX_VEC_NEON)
    const v8 rest = vmvnq_u8(alpha);
    const uint16x8_t lo = vmlal_u8(vmull_u8(vget_low_u8(under), vget_low_u8(rest)),
                                   vget_low_u8(ink), vget_low_u8(alpha));
    const uint16x8_t hi = vmlal_u8(vmull_u8(vget_high_u8(under), vget_high_u8(rest)),
                                   vget_high_u8(ink), vget_high_u8(alpha));
    return vcombine_u8(vraddhn_u16(lo, vrshrq_n_u16(lo, 8)), vraddhn_u16(hi, vrshrq_n_u16(hi, 8)));
#else
    const vw kept = vw_mla(vw_splat(128), vw_widen(under), vw_widen(v8_xor(alpha, v8_splat(255))));
    const vw t = vw_mla(kept, vw_widen(ink), vw_widen(alpha));
    return v8_narrow_sum_high(t, VW_SHR(t, 8));
#endif
}

/* Most of a logo's band, or of a set of guide lines, is clear. Its ink and alpha are never read. */
static void blend_row(const PxRows *rows) {
    const uint8_t *marks = px_blend_marks(rows);
    const uint8_t *in = rows->in[0], *ink = rows->in[1], *alpha = rows->in[2];
    uint8_t *out = rows->out[0];
    if (!marks) {
        v8_copy_pairs(out, in, rows->count);
        return;
    }
    for (size_t x = 0, count = rows->count; x < count; x += PX_BLEND_BLOCK) {
        if (!*marks++) {
            v8_copy_pairs(out + x, in + x, PX_BLEND_BLOCK);
            continue;
        }
        for (size_t i = x; i < x + PX_BLEND_BLOCK; i += VEC_BYTES) {
            vec_prefetch(in + i);
            vec_prefetch(ink + i);
            vec_prefetch(alpha + i);
            v8_store(out + i, blend(v8_load(in + i), v8_load(ink + i), v8_load(alpha + i)));
        }
    }
}
PX_VEC_VARIANT(blend, blend_row, PX_BLEND_BLOCK);
