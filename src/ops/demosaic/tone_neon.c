#include "ops/demosaic/tone.h"

/* On armv7, pixels_armv7.S does this. */
#if defined(__aarch64__)

enum { STEP = 8 };

typedef struct Curve {
    uint8x16_t top, drop;
    int16x8_t slope, bend;
} Curve;

/* A light of 0 has 16 leading zeros. That index is past the table, and so gives 0. */
PX_INLINE uint8x8_t apply_curve(const Curve *curve, vs light) {
    const vs zeros = vclzq_u16(light);
    const uint8x8_t octave = vmovn_u16(zeros);
    const int16x8_t s = SIGNED(vshlq_u16(light, SIGNED(zeros)));
    const int16x8_t share =
        vqrdmulhq_s16(s, vaddq_s16(curve->slope, vqrdmulhq_s16(s, curve->bend)));
    const int16x8_t drop = SIGNED(vshll_n_u8(vqtbl1_u8(curve->drop, octave), 1));
    return vsub_u8(vqtbl1_u8(curve->top, octave), vmovn_u16(UNSIGNED(vqrdmulhq_s16(share, drop))));
}

PX_INLINE uint16x4_t mix_half(int16x4_t red, int16x4_t green, int16x4_t blue, int16x4_t weights) {
    int32x4_t sum = vmull_lane_s16(red, weights, PX_R);
    sum = vmlal_lane_s16(sum, green, weights, PX_G);
    return vqshrun_n_s32(vmlal_lane_s16(sum, blue, weights, PX_B), PX_MATRIX_SHIFT);
}

PX_INLINE vs mix(const vs rgb[3], int16x4_t weights) {
    const int16x8_t red = SIGNED(rgb[PX_R]), green = SIGNED(rgb[PX_G]), blue = SIGNED(rgb[PX_B]);
    return vcombine_u16(
        mix_half(vget_low_s16(red), vget_low_s16(green), vget_low_s16(blue), weights),
        mix_half(vget_high_s16(red), vget_high_s16(green), vget_high_s16(blue), weights));
}

PX_INLINE void tone(const PxNode *node, const PxChunk *chunk, uint8_t *const out[3], size_t count,
                    bool has_matrix, bool has_curve) {
    const int32_t *k = node->value;
    const int16x4_t weights[3] = {vmovn_s32(vld1q_s32(k + PX_DEMOSAIC_MATRIX)),
                                  vmovn_s32(vld1q_s32(k + PX_DEMOSAIC_MATRIX + 3)),
                                  vmovn_s32(vld1q_s32(k + PX_DEMOSAIC_MATRIX + 6))};
    const PxCurve *table = node->table[PX_DEMOSAIC_CURVE].data;
    const Curve curve = {v8_load(table->top), v8_load(table->drop),
                         vdupq_n_s16((int16_t)k[PX_CURVE_SLOPE]),
                         vdupq_n_s16((int16_t)k[PX_CURVE_BEND])};
    for (size_t x = 0; x < count; x += STEP) {
        const vs rgb[3] = {vld1q_u16(chunk->light[PX_R] + x), vld1q_u16(chunk->light[PX_G] + x),
                           vld1q_u16(chunk->light[PX_B] + x)};
        PX_UNROLL
        for (size_t channel = PX_R; channel <= PX_B; channel++) {
            const vs light = has_matrix ? mix(rgb, weights[channel]) : rgb[channel];
            if (has_curve)
                vst1_u8(out[channel] + x, apply_curve(&curve, light));
            else if (has_matrix)
                vst1_u8(out[channel] + x, vqrshrn_n_u16(light, PX_PLAIN_SHIFT + 1));
            else
                vst1_u8(out[channel] + x, vqrshrn_n_u16(light, PX_PLAIN_SHIFT));
        }
    }
}

void VEC_NAME(px_tone)(const PxRows *rows, PxChunk *chunk, size_t first, size_t count) {
    const PxNode *node = rows->node;
    uint8_t *const out[3] = {rows->out[0] + first, rows->out[1] + first, rows->out[2] + first};
    const bool has_curve = node->shape[PX_DEMOSAIC_HAS_CURVE];
    if (node->shape[PX_DEMOSAIC_HAS_MATRIX] && has_curve)
        tone(node, chunk, out, count, true, true);
    else if (node->shape[PX_DEMOSAIC_HAS_MATRIX])
        tone(node, chunk, out, count, true, false);
    else if (has_curve)
        tone(node, chunk, out, count, false, true);
    else
        tone(node, chunk, out, count, false, false);
}

#endif
