/* Each chroma term is computed once for two pixels. */
#include "vec/vec.h"

#include "ops/format/colour_kernels.h"

#if defined(__arm__)

void px_yuv_to_rgb_armv7(const uint8_t *const in[3], uint8_t *const out[3], size_t count,
                         const int32_t *values, int32_t loop);

static void convert_row(const PxRows *rows) {
    const PxNode *node = rows->node;
    const uint8_t *const in[3] = {rows->in[0], rows->in[node->input_count / 2],
                                  rows->in[node->input_count - 1]};
    uint8_t *const out[3] = {rows->out[0], rows->out[node->output_count / 2],
                             rows->out[node->output_count - 1]};
    const int32_t source = 2 * node->shape[PX_YUV_SOURCE] + node->shape[PX_YUV_CROSSED];
    px_yuv_to_rgb_armv7(in, out, rows->count, node->value,
                        4 * source + node->shape[PX_YUV_TARGET] - 1);
}

#else

typedef struct Factors {
    v8 luma_gain;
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

PX_INLINE int16x8_t next_chroma(const uint8_t **from) {
    const uint8x8_t samples = vld1_u8(*from);
    *from += 8;
    return SIGNED(vshll_n_u8(veor_u8(samples, vdup_n_u8(128)), 8));
}

PX_INLINE Terms planar_terms(const uint8_t *in[3], const Factors *k) {
    return chroma_terms(next_chroma(&in[1]), next_chroma(&in[2]), k);
}

PX_INLINE Terms paired_terms(v8 pairs, bool crossed, const Factors *k) {
    const int16x8_t centred = vreinterpretq_s16_u8(v8_xor(pairs, v8_splat(128)));
    const int16x8_t even = vshlq_n_s16(centred, 8), odd = vandq_s16(centred, vdupq_n_s16(-256));
    return crossed ? chroma_terms(odd, even, k) : chroma_terms(even, odd, k);
}

PX_INLINE v8 load_pixels(const uint8_t *in[3], PxYuvSource source, bool crossed, const Factors *k,
                         Terms *front, Terms *back) {
    v8 parts[4];
    if (source >= PX_YUV_LUMA_FIRST) {
        v8_load_split(in[0], 2, parts);
        in[0] += 2 * VEC_BYTES;
    } else {
        parts[0] = v8_next(&in[0]);
    }

    if (source == PX_YUV_FULL_PLANES) {
        *front = planar_terms(in, k);
        *back = planar_terms(in, k);
        return parts[0];
    }
    Terms shared;
    if (source == PX_YUV_HALF_PLANES) {
        shared = planar_terms(in, k);
    } else if (source == PX_YUV_CHROMA_PAIRS) {
        shared = paired_terms(v8_next(&in[1]), crossed, k);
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

PX_INLINE v8 channel(vw luma, int16x8_t front, int16x8_t back) {
    return vqrshrun_high_n_s16(vqrshrun_n_s16(vqaddq_s16(SIGNED(luma.lo), front), 6),
                               vqaddq_s16(SIGNED(luma.hi), back), 6);
}

PX_INLINE void store_pixels(uint8_t *out[3], PxRgbTarget target, v8 a, v8 b, v8 c) {
    uint8_t *to = out[0];
    out[0] += VEC_BYTES * target;
    if (target == PX_RGB_32) {
        vst4q_u8(to, ((uint8x16x4_t){{a, b, c, v8_splat(255)}}));
    } else if (target == PX_RGB_24) {
        vst3q_u8(to, ((uint8x16x3_t){{a, b, c}}));
    } else if (target == PX_RGB_565) {
        vst2q_u8(to, ((uint8x16x2_t){{vsriq_n_u8(vshlq_n_u8(b, 3), c, 3), vsriq_n_u8(a, b, 5)}}));
    } else {
        v8_store(to, a);
        v8_put(&out[1], b);
        v8_put(&out[2], c);
    }
}

PX_INLINE void convert(const PxRows *rows, PxYuvSource source, PxRgbTarget target, bool crossed) {
    const int32_t *value = rows->node->value;
    const Factors k = {v8_splat(value[PX_YUV_LUMA_GAIN]), vw_splat(2 * value[PX_YUV_LUMA_BIAS]).lo,
                       vmovn_s32(vld1q_s32(value + PX_YUV_FIRST))};
    const uint8_t *in[3] = {rows->in[0], rows->in[source < PX_YUV_LUMA_FIRST],
                            rows->in[source < PX_YUV_CHROMA_PAIRS ? 2 : 0]};
    const size_t planar = target == PX_RGB_PLANES;
    uint8_t *out[3] = {rows->out[0], rows->out[planar], rows->out[2 * planar]};

    for (const uint8_t *end = out[0] + rows->count * target; out[0] != end;) {
        Terms front, back;
        const v8 samples = load_pixels(in, source, crossed, &k, &front, &back);
        const vw luma = {
            vhsubq_u16(vmull_u8(vget_low_u8(samples), vget_low_u8(k.luma_gain)), k.luma_bias),
            vhsubq_u16(vmull_high_u8(samples, k.luma_gain), k.luma_bias)};
        store_pixels(out, target, channel(luma, front.channel[0], back.channel[0]),
                     channel(luma, front.channel[1], back.channel[1]),
                     channel(luma, front.channel[2], back.channel[2]));
    }
}

PX_YUV_TO_RGB_CASES(convert_row, convert)

#endif

PX_VEC_VARIANT(yuv_to_rgb, convert_row, VEC_BYTES);
