/* Each chroma term is computed once for two pixels. Stores take 8 pixels: more spill on armv7. */
#include "vec/vec.h"

#include "ops/format/colour_kernels.h"

typedef struct Factors {
    uint8x8_t luma_gain;
    uint16x8_t luma_bias;
    int16x4_t chroma;
} Factors;

typedef struct Terms {
    int16x8_t channel[3];
} Terms;

/* `first` and `second` are centred, in the top of their lanes. */
PX_INLINE Terms chroma_terms(int16x8_t first, int16x8_t second, const Factors *k) {
    return (Terms){{vqrdmulhq_lane_s16(first, k->chroma, 0),
                    vaddq_s16(vqrdmulhq_lane_s16(first, k->chroma, 1),
                              vqrdmulhq_lane_s16(second, k->chroma, 2)),
                    vqrdmulhq_lane_s16(second, k->chroma, 3)}};
}

PX_INLINE Terms planar_terms(const uint8_t *first, const uint8_t *second, const Factors *k) {
    const uint8x8_t middle = vdup_n_u8(128);
    return chroma_terms(SIGNED(vshll_n_u8(veor_u8(vld1_u8(first), middle), 8)),
                        SIGNED(vshll_n_u8(veor_u8(vld1_u8(second), middle), 8)), k);
}

PX_INLINE Terms paired_terms(v8 pairs, bool crossed, const Factors *k) {
    const int16x8_t centred = vreinterpretq_s16_u8(v8_xor(pairs, v8_splat(128)));
    const int16x8_t even = vshlq_n_s16(centred, 8), odd = vandq_s16(centred, vdupq_n_s16(-256));
    return crossed ? chroma_terms(odd, even, k) : chroma_terms(even, odd, k);
}

PX_INLINE v8 load_pixels(const uint8_t *const in[3], size_t x, PxYuvSource source, bool crossed,
                         const Factors *k, Terms *front, Terms *back) {
    v8 parts[4];
    if (source >= PX_YUV_LUMA_FIRST) {
        vec_prefetch(in[0] + 2 * x);
        v8_load_split(in[0] + 2 * x, 2, parts);
    } else {
        vec_prefetch(in[0] + x);
        parts[0] = v8_load(in[0] + x);
    }

    if (source == PX_YUV_FULL_PLANES) {
        *front = planar_terms(in[1] + x, in[2] + x, k);
        *back = planar_terms(in[1] + x + 8, in[2] + x + 8, k);
        return parts[0];
    }
    Terms shared;
    if (source == PX_YUV_HALF_PLANES) {
        shared = planar_terms(in[1] + x / 2, in[2] + x / 2, k);
    } else if (source == PX_YUV_CHROMA_PAIRS) {
        vec_prefetch(in[1] + x);
        shared = paired_terms(v8_load(in[1] + x), crossed, k);
    } else {
        shared = paired_terms(parts[source == PX_YUV_LUMA_FIRST], crossed, k);
    }
    PX_UNROLL
    for (size_t i = 0; i < 3; i++) {
        const int16x8x2_t doubled = vzipq_s16(shared.channel[i], shared.channel[i]);
        front->channel[i] = doubled.val[0];
        back->channel[i] = doubled.val[1];
    }
    return parts[source == PX_YUV_CHROMA_FIRST];
}

PX_INLINE void store_eight(uint8_t *const out[3], size_t x, PxRgbTarget target, uint8x8_t samples,
                           const Terms *terms, const Factors *k) {
    const int16x8_t luma = SIGNED(vhsubq_u16(vmull_u8(samples, k->luma_gain), k->luma_bias));
    const uint8x8_t a = vqrshrun_n_s16(vqaddq_s16(luma, terms->channel[0]), 6);
    const uint8x8_t b = vqrshrun_n_s16(vqaddq_s16(luma, terms->channel[1]), 6);
    const uint8x8_t c = vqrshrun_n_s16(vqaddq_s16(luma, terms->channel[2]), 6);
    uint8_t *to = out[0] + x * target;
    if (target == PX_RGB_32) {
        vst4_u8(to, ((uint8x8x4_t){{a, b, c, vdup_n_u8(255)}}));
    } else if (target == PX_RGB_24) {
        vst3_u8(to, ((uint8x8x3_t){{a, b, c}}));
    } else if (target == PX_RGB_565) {
        vst2_u8(to, ((uint8x8x2_t){{vsri_n_u8(vshl_n_u8(b, 3), c, 3), vsri_n_u8(a, b, 5)}}));
    } else {
        vst1_u8(to, a);
        vst1_u8(out[1] + x, b);
        vst1_u8(out[2] + x, c);
    }
}

PX_INLINE void convert(const PxRows *rows, PxYuvSource source, PxRgbTarget target, bool crossed) {
    const int32_t *value = rows->node->value;
    const Factors k = {vfactor_make(value[PX_YUV_LUMA_GAIN]),
                       vw_splat(2 * value[PX_YUV_LUMA_BIAS]).lo,
                       vmovn_s32(vld1q_s32(value + PX_YUV_FIRST))};
    const uint8_t *const in[3] = {rows->in[0], rows->in[source < PX_YUV_LUMA_FIRST],
                                  rows->in[source < PX_YUV_CHROMA_PAIRS ? 2 : 0]};
    const size_t planar = target == PX_RGB_PLANES;
    uint8_t *const out[3] = {rows->out[0], rows->out[planar], rows->out[2 * planar]};

    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        Terms front, back;
        const v8 samples = load_pixels(in, x, source, crossed, &k, &front, &back);
        store_eight(out, x, target, vget_low_u8(samples), &front, &k);
        store_eight(out, x + 8, target, vget_high_u8(samples), &back, &k);
    }
}

PX_YUV_TO_RGB_CASES(convert_row, convert)
PX_VEC_VARIANT(yuv_to_rgb, convert_row, VEC_BYTES);
