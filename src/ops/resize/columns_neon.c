#include "ops/resize/columns_vec.h"

enum { BLOCK = 8 };

PX_INLINE int32x4_t add_pairs(int32x4_t a, int32x4_t b) {
#if defined(__aarch64__)
    return vpaddq_s32(a, b);
#else
    return vcombine_s32(vpadd_s32(vget_low_s32(a), vget_high_s32(a)),
                        vpadd_s32(vget_low_s32(b), vget_high_s32(b)));
#endif
}

PX_INLINE void store_sums(uint8_t *to, int32x4_t front, int32x4_t back, int32x4_t shift) {
    vst1_u8(to, vqmovun_s16(vcombine_s16(vmovn_s32(vrshlq_s32(front, shift)),
                                         vmovn_s32(vrshlq_s32(back, shift)))));
}

#if defined(__arm__)

void px_bilinear_columns_armv7(uint8_t *out, const uint8_t *in, const int32_t *first, size_t count,
                               const uint8_t *table);
void px_near_columns_armv7(uint8_t *out, const uint8_t *in, const int32_t *first, size_t count,
                           const uint8_t *shuffles, const int16_t *weights, size_t taps,
                           int32_t shift);
#define bilinear_columns px_bilinear_columns_armv7
#define near_columns px_near_columns_armv7

#else

/* Eight outputs. */
PX_INLINE uint8x8_t bilinear_bytes(const uint8_t *in, const int32_t *first, const uint8_t *table) {
    const uint8x8_t front = vqtbl1_u8(v8_load(in + first[0]), vld1_u8(table));
    const uint8x8_t back = vqtbl1_u8(v8_load(in + first[4]), vld1_u8(table + 8));
    const uint16x8_t sums =
        vpaddq_u16(vmull_u8(front, vld1_u8(table + 16)), vmull_u8(back, vld1_u8(table + 24)));
    return vrshrn_n_u16(sums, PX_BILINEAR_SHIFT);
}

static void bilinear_columns(uint8_t *out, const uint8_t *in, const int32_t *first, size_t count,
                             const uint8_t *table) {
    for (const uint8_t *end = out + count; out != end; first += VEC_BYTES, table += 4 * VEC_BYTES)
        v8_put(&out, vcombine_u8(bilinear_bytes(in, first, table),
                                 bilinear_bytes(in, first + 8, table + 32)));
}

/* Adds a pair of taps for four outputs, which take two lanes each. */
PX_INLINE void add_taps(int32x4_t sums[2], const uint8_t *in, v8 shuffle, const int16_t *weights) {
    const int16x8_t samples = vreinterpretq_s16_u8(vqtbl1q_u8(v8_load(in), shuffle));
    const int16x8_t factors = vld1q_s16(weights);
    sums[0] = vmlal_s16(sums[0], vget_low_s16(samples), vget_low_s16(factors));
    sums[1] = vmlal_high_s16(sums[1], samples, factors);
}

static void near_columns(uint8_t *out, const uint8_t *in, const int32_t *first, size_t count,
                         const uint8_t *shuffles, const int16_t *weights, size_t taps,
                         int32_t shift) {
    const int32x4_t by = vdupq_n_s32(-shift);
    for (size_t x = 0; x < count; x += BLOCK) {
        const uint8_t *front = in + first[x], *back = in + first[x + 4];
        const v8 front_shuffle = v8_next(&shuffles), back_shuffle = v8_next(&shuffles);
        const int16_t *pair = weights + px_near_weight_index(x, 0, taps);
        vacc sums = vacc_splat(0);
        for (size_t tap = 0; tap < taps; tap += 2, pair += (size_t)2 * PX_TAP_BLOCK) {
            add_taps(&sums.part[0], front + tap, front_shuffle, pair);
            add_taps(&sums.part[2], back + tap, back_shuffle, pair + 8);
        }
        store_sums(out + x, add_pairs(sums.part[0], sums.part[1]),
                   add_pairs(sums.part[2], sums.part[3]), by);
    }
}

#endif

static void near_row(const PxRows *rows) {
    const PxNode *node = rows->node;
    const size_t taps = (size_t)node->shape[PX_RESIZE_TAPS];
    const int32_t shift = node->value[PX_RESIZE_SHIFT];
    const int16_t *weights = (const int16_t *)node->table[PX_RESIZE_WEIGHTS].data + rows->x * taps;
    const int32_t *first = (const int32_t *)node->table[PX_RESIZE_FIRST].data + rows->x;
    const uint8_t *shuffles = (const uint8_t *)node->table[PX_RESIZE_LANES].data + 4 * rows->x;
    if (shift == PX_BILINEAR_SHIFT)
        bilinear_columns(rows->out[0], rows->in[0], first, rows->count,
                         shuffles + node->table[PX_RESIZE_LANES].bytes);
    else
        near_columns(rows->out[0], rows->in[0], first, rows->count, shuffles, weights, taps, shift);
}
PX_VEC_VARIANT(resize_near, near_row, PX_TAP_BLOCK);

/* Four outputs. */
PX_INLINE int32x4_t far_sums(const uint8_t *in, const int32_t *first, const int16_t *weights,
                             size_t taps) {
    vacc sums = vacc_splat(0);
    for (size_t tap = 0; tap < taps; tap += 8) {
        PX_UNROLL
        for (size_t i = 0; i < 4; i++) {
            const int16x8_t samples = SIGNED(vmovl_u8(vld1_u8(in + first[i] + tap)));
            const int16x8_t factors = vld1q_s16(weights + i * taps + tap);
            sums.part[i] = vmlal_s16(sums.part[i], vget_low_s16(samples), vget_low_s16(factors));
            sums.part[i] = vmlal_s16(sums.part[i], vget_high_s16(samples), vget_high_s16(factors));
        }
    }
    return add_pairs(add_pairs(sums.part[0], sums.part[1]), add_pairs(sums.part[2], sums.part[3]));
}

static void weigh_far_taps(const PxRows *rows) {
    const PxNode *node = rows->node;
    const size_t taps = (size_t)node->shape[PX_RESIZE_TAPS];
    const int32x4_t shift = vdupq_n_s32(-node->value[PX_RESIZE_SHIFT]);
    const int16_t *weights = node->table[PX_RESIZE_WEIGHTS].data;
    const int32_t *first = node->table[PX_RESIZE_FIRST].data;
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (size_t x = rows->x, end = x + rows->count; x < end; x += BLOCK, out += BLOCK)
        store_sums(out, far_sums(in, first + x, weights + x * taps, taps),
                   far_sums(in, first + x + 4, weights + (x + 4) * taps, taps), shift);
}

static void far_row(const PxRows *rows) {
    if (rows->node->shape[PX_RESIZE_TAPS] == 2)
        mix_far_pairs(rows);
    else
        weigh_far_taps(rows);
}
PX_VEC_VARIANT(resize_far, far_row, VEC_BYTES);
