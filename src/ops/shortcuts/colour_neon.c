/* NEON's loads deal out the bytes of packed pixels by themselves. */
#include "ops/format/colour_kernels.h"
#include "ops/shortcuts/kernels.h"
#include "vec/vec.h"

PX_INLINE void next_pixels(const uint8_t **from, size_t size, v8 parts[4]) {
    v8_load_split(*from, size, parts);
    *from += size * VEC_BYTES;
}

PX_INLINE void luma_as(const PxRows *rows, size_t size) {
    const int32_t *k = rows->node->value;
    const vfactors outer = vfactors_make(k[PX_R], k[PX_B]);
    const vfactor middle = vfactor_make(k[PX_G]);
    const vw bias = vw_splat(k[PX_LUMA_BIAS]);
    const uint8_t *in = rows->in[0];
    for (uint8_t *out = rows->out[0], *end = out + rows->count; out != end;) {
        v8 rgb[4];
        vec_prefetch(in);
        vec_prefetch(in + 32);
        next_pixels(&in, size, rgb);
        const vw sum = vw_mla_bytes(vw_dot_bytes(rgb[PX_R], rgb[PX_B], outer), rgb[PX_G], middle);
        v8_put(&out, v8_narrow_sum_high(sum, bias));
    }
}

static void luma_row(const PxRows *rows) {
    if (rows->node->shape[PX_RGB_PIXEL_BYTES] == 4)
        luma_as(rows, 4);
    else
        luma_as(rows, 3);
}
PX_VEC_VARIANT(packed_rgb_to_luma, luma_row, VEC_BYTES);

/* Eight results, from the Q7 differences. */
PX_INLINE void put_chroma(uint8_t **to, int16x8_t blue, int16x8_t red, int16x8_t blue_weight,
                          int16x8_t red_weight) {
    const int16x8_t sum =
        vaddq_s16(vqrdmulhq_s16(blue, blue_weight), vqrdmulhq_s16(red, red_weight));
    vst1_u8(*to, veor_u8(vreinterpret_u8_s8(vqrshrn_n_s16(sum, 7)), vdup_n_u8(128)));
    *to += 8;
}

/* 16 pixels a step. Only cells that are two wide are ever two high. */
PX_INLINE void chroma_as(const PxRows *rows, size_t size, bool halves) {
    int16x8_t k[4];
    PX_UNROLL
    for (size_t i = 0; i < 4; i++)
        k[i] = vdupq_n_s16((int16_t)rows->node->value[i]);
    const uint8_t *top = rows->in[0], *bottom = rows->in[rows->node->in[0].taps - 1];
    uint8_t *u = rows->out[0], *v = rows->out[1];
    for (const uint8_t *end = u + rows->count; u != end;) {
        v8 upper[4], lower[4];
        int16x8_t blue[2], red[2];
        vec_prefetch(bottom);
        vec_prefetch(bottom + 32);
        next_pixels(&bottom, size, lower);
        if (halves) {
            uint16x8_t sums[3];
            next_pixels(&top, size, upper);
            PX_UNROLL
            for (size_t i = PX_R; i <= PX_B; i++)
                sums[i] = vpadalq_u8(vpaddlq_u8(lower[i]), upper[i]);
            blue[0] = vshlq_n_s16(SIGNED(vsubq_u16(sums[PX_B], sums[PX_G])), 5);
            red[0] = vshlq_n_s16(SIGNED(vsubq_u16(sums[PX_R], sums[PX_G])), 5);
        } else {
            const vw blues = vw_sub_bytes(lower[PX_B], lower[PX_G]);
            const vw reds = vw_sub_bytes(lower[PX_R], lower[PX_G]);
            blue[0] = vshlq_n_s16(SIGNED(blues.lo), 7), blue[1] = vshlq_n_s16(SIGNED(blues.hi), 7);
            red[0] = vshlq_n_s16(SIGNED(reds.lo), 7), red[1] = vshlq_n_s16(SIGNED(reds.hi), 7);
        }
        PX_UNROLL
        for (size_t i = 0; i < 2 - (size_t)halves; i++) {
            put_chroma(&u, blue[i], red[i], k[PX_U_BLUE], k[PX_U_RED]);
            put_chroma(&v, blue[i], red[i], k[PX_V_BLUE], k[PX_V_RED]);
        }
    }
}

PX_INLINE void chroma_of(const PxRows *rows, size_t size) {
    if (rows->node->shape[PX_SHAPE_HALVES])
        chroma_as(rows, size, true);
    else
        chroma_as(rows, size, false);
}

static void chroma_row(const PxRows *rows) {
    if (rows->node->shape[PX_RGB_PIXEL_BYTES] == 4)
        chroma_of(rows, 4);
    else
        chroma_of(rows, 3);
}
PX_VEC_VARIANT(packed_rgb_to_chroma, chroma_row, VEC_BYTES);
