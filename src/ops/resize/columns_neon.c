#include "ops/resize/passes.h"
#include "vec/vec.h"

enum { BLOCK = 8 };

PX_INLINE int32x4_t add_pairs(int32x4_t a, int32x4_t b) {
#if defined(__aarch64__)
    return vpaddq_s32(a, b);
#else
    return vcombine_s32(vpadd_s32(vget_low_s32(a), vget_high_s32(a)),
                        vpadd_s32(vget_low_s32(b), vget_high_s32(b)));
#endif
}

PX_INLINE uint8x8_t look_up(v8 bytes, uint8x8_t indices) {
#if defined(__aarch64__)
    return vqtbl1_u8(bytes, indices);
#else
    return vtbl2_u8(((uint8x8x2_t){{vget_low_u8(bytes), vget_high_u8(bytes)}}), indices);
#endif
}

PX_INLINE int16x8_t shuffle(v8 bytes, v8 indices) {
#if defined(__aarch64__)
    return vreinterpretq_s16_u8(vqtbl1q_u8(bytes, indices));
#else
    return vreinterpretq_s16_u8(
        vcombine_u8(look_up(bytes, vget_low_u8(indices)), look_up(bytes, vget_high_u8(indices))));
#endif
}

PX_INLINE void store_sums(uint8_t *to, int32x4_t front, int32x4_t back, int32x4_t shift) {
    vst1_u8(to, vqmovun_s16(vcombine_s16(vmovn_s32(vrshlq_s32(front, shift)),
                                         vmovn_s32(vrshlq_s32(back, shift)))));
}

/* Four outputs. */
PX_INLINE int32x4_t near_sums(const uint8_t *in, const uint8_t *shuffles, const int16_t *weights,
                              size_t taps) {
    const v8 indices = v8_load(shuffles);
    int16x8_t samples = shuffle(v8_load(in), indices);
    int16x8_t factors = vld1q_s16(weights);
    int32x4_t front = vmull_s16(vget_low_s16(samples), vget_low_s16(factors));
    int32x4_t back = vmull_s16(vget_high_s16(samples), vget_high_s16(factors));
    PX_UNROLL_TAPS
    for (size_t tap = 2; tap < taps; tap += 2) {
        samples = shuffle(v8_load(in + tap), indices);
        factors = vld1q_s16(weights + tap * PX_TAP_BLOCK);
        front = vmlal_s16(front, vget_low_s16(samples), vget_low_s16(factors));
        back = vmlal_s16(back, vget_high_s16(samples), vget_high_s16(factors));
    }
    return add_pairs(front, back);
}

PX_INLINE void near_as(const PxRows *rows, size_t taps) {
    const PxNode *node = rows->node;
    const int32x4_t shift = vdupq_n_s32(-node->value[PX_RESIZE_SHIFT]);
    const int16_t *all_weights = node->table[PX_RESIZE_WEIGHTS].data;
    const int32_t *first = node->table[PX_RESIZE_FIRST].data;
    const uint8_t *shuffles = node->table[PX_RESIZE_SHUFFLES].data;
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (size_t x = rows->x, end = x + rows->count; x < end; x += BLOCK, out += BLOCK) {
        const int16_t *weights =
            all_weights + (taps == 2 ? 2 * x : px_near_weight_index(x, 0, taps));
        store_sums(out, near_sums(in + first[x], shuffles + 4 * x, weights, taps),
                   near_sums(in + first[x + 4], shuffles + 4 * x + 16, weights + 8, taps), shift);
    }
}

/* Eight outputs of two taps, with byte weights. */
PX_INLINE uint8x8_t bilinear_bytes(const uint8_t *in, const int32_t *first, const uint8_t **table) {
    const v8 front = v8_load(in + first[0]), back = v8_load(in + first[4]);
    const v8 indices = v8_next(table);
    const v8 weights = v8_next(table);
    const uint16x8_t a = vmull_u8(look_up(front, vget_low_u8(indices)), vget_low_u8(weights));
    const uint16x8_t b = vmull_u8(look_up(back, vget_high_u8(indices)), vget_high_u8(weights));
#if defined(__aarch64__)
    return vrshrn_n_u16(vpaddq_u16(a, b), PX_BILINEAR_SHIFT);
#else
    return vrshrn_n_u16(vcombine_u16(vpadd_u16(vget_low_u16(a), vget_high_u16(a)),
                                     vpadd_u16(vget_low_u16(b), vget_high_u16(b))),
                        PX_BILINEAR_SHIFT);
#endif
}

static void bilinear_row(const PxRows *rows) {
    const PxTable *shuffles = &rows->node->table[PX_RESIZE_SHUFFLES];
    const uint8_t *table = (const uint8_t *)shuffles->data + shuffles->bytes + 4 * rows->x;
    const int32_t *first = (const int32_t *)rows->node->table[PX_RESIZE_FIRST].data + rows->x;
    const uint8_t *in = rows->in[0];
    for (uint8_t *out = rows->out[0], *end = out + rows->count; out != end; first += VEC_BYTES) {
        const uint8x8_t front = bilinear_bytes(in, first, &table);
        v8_put(&out, vcombine_u8(front, bilinear_bytes(in, first + 8, &table)));
    }
}

static void near_row(const PxRows *rows) {
    const size_t taps = (size_t)rows->node->shape[PX_RESIZE_TAPS];
    if (rows->node->value[PX_RESIZE_SHIFT] == PX_BILINEAR_SHIFT)
        bilinear_row(rows);
    else
        PX_WITH_TAPS(near_as, rows, taps);
}
PX_VEC_VARIANT(resize_near, near_row, VEC_BYTES);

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

static void far_row(const PxRows *rows) {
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
PX_VEC_VARIANT(resize_far, far_row, BLOCK);
