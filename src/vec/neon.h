/* The vocabulary of vec.h on armv7 and AArch64. */
#pragma once

#include <arm_neon.h>

#include "base/maths.h"

#define VEC_BYTES ((size_t)16)
#define VEC_BACKEND PXL_BACKEND_NEON
#define VEC_NAME(name) name##_neon

typedef uint8x16_t v8;
typedef struct vw {
    uint16x8_t lo, hi;
} vw;
typedef struct vacc {
    int32x4_t part[4];
} vacc;
/* Byte multipliers: one of 0 to 255; two of 0 to 127; two that sum to 256. */
typedef uint8x8_t vfactor;
typedef struct vfactors {
    uint8x8_t first, second;
} vfactors;
typedef vfactors vblend;
/* Two signed 16-bit multipliers. */
typedef int16x4_t vweights;
/* VEC_BYTES + 8 consecutive 16-bit values. */
typedef struct vwindow {
    uint16x8_t part[3];
} vwindow;

#define SIGNED(lanes) vreinterpretq_s16_u16(lanes)
#define UNSIGNED(lanes) vreinterpretq_u16_s16(lanes)

/* A Cortex-A9 streams at full speed only with a hint for each 32 bytes. It never faults. */
PX_INLINE void vec_prefetch(const uint8_t *address) {
#if defined(__arm__)
    __builtin_prefetch(address + 192);
#else
    (void)address;
#endif
}

/* For a kernel that reads a frame in short bursts between other kernels' work. */
PX_INLINE void vec_prefetch_far(const uint8_t *address) {
    vec_prefetch(address);
}

/* For a kernel that writes more than it reads: up to 128 bytes a step. */
PX_INLINE void vec_prefetch_store(const uint8_t *address, size_t bytes) {
    (void)address, (void)bytes;
}

/* For planes that outgrow the cache and are written in turn, where a processor's own prefetching
 * loses the thread: 64 bytes a step. */
PX_INLINE void vec_prefetch_far_store(const uint8_t *address) {
    (void)address;
}

/* ---- Bytes ---- */

PX_INLINE v8 v8_load(const uint8_t *from) {
    return vld1q_u8(from);
}
PX_INLINE void v8_store(uint8_t *to, v8 a) {
    vst1q_u8(to, a);
}
PX_INLINE v8 v8_splat(int32_t value) {
    return vdupq_n_u8((uint8_t)value);
}
PX_INLINE v8 v8_and(v8 a, v8 b) {
    return vandq_u8(a, b);
}
PX_INLINE v8 v8_or(v8 a, v8 b) {
    return vorrq_u8(a, b);
}
PX_INLINE v8 v8_xor(v8 a, v8 b) {
    return veorq_u8(a, b);
}
PX_INLINE v8 v8_sub(v8 a, v8 b) {
    return vsubq_u8(a, b);
}
PX_INLINE v8 v8_add_saturate(v8 a, v8 b) {
    return vqaddq_u8(a, b);
}
PX_INLINE v8 v8_min(v8 a, v8 b) {
    return vminq_u8(a, b);
}
PX_INLINE v8 v8_max(v8 a, v8 b) {
    return vmaxq_u8(a, b);
}
PX_INLINE v8 v8_distance(v8 a, v8 b) {
    return vabdq_u8(a, b);
}
/* (a + b + 1) >> 1 */
PX_INLINE v8 v8_average(v8 a, v8 b) {
    return vrhaddq_u8(a, b);
}
/* 255 where a > b, else 0. */
PX_INLINE v8 v8_above(v8 a, v8 b) {
    return vcgtq_u8(a, b);
}
/* a where the mask is 255, b where it is 0. */
PX_INLINE v8 v8_select(v8 mask, v8 a, v8 b) {
    return vbslq_u8(mask, a, b);
}
PX_INLINE v8 v8_from_flat(v8 a) {
    return a;
}

PX_INLINE v8 v8_reverse(v8 a) {
    const v8 halves = vrev64q_u8(a);
    return vextq_u8(halves, halves, 8);
}

#define V8_SHL(a, count) vshlq_n_u8(a, count)
/* The top `count` bits of a, followed by the top bits of b. */
#define V8_INSERT_RIGHT(a, b, count) vsriq_n_u8(a, b, count)

/* `weight` of the second operand, 1 to 127. */
PX_INLINE vblend vblend_make(int32_t weight) {
    return (vblend){vdup_n_u8((uint8_t)(256 - weight)), vdup_n_u8((uint8_t)weight)};
}

/* ---- Interleaved bytes: `ways` is a constant 2, 3 or 4 ---- */

PX_INLINE void v8_load_split(const uint8_t *from, size_t ways, v8 parts[4]) {
    if (ways == 2) {
        const uint8x16x2_t all = vld2q_u8(from);
        parts[0] = all.val[0], parts[1] = all.val[1];
    } else if (ways == 3) {
        const uint8x16x3_t all = vld3q_u8(from);
        parts[0] = all.val[0], parts[1] = all.val[1], parts[2] = all.val[2];
    } else {
        const uint8x16x4_t all = vld4q_u8(from);
        parts[0] = all.val[0], parts[1] = all.val[1], parts[2] = all.val[2], parts[3] = all.val[3];
    }
}

PX_INLINE void v8_store2(uint8_t *to, v8 a, v8 b) {
    vst2q_u8(to, ((uint8x16x2_t){{a, b}}));
}
PX_INLINE void v8_store3(uint8_t *to, v8 a, v8 b, v8 c) {
    vst3q_u8(to, ((uint8x16x3_t){{a, b, c}}));
}
PX_INLINE void v8_store4(uint8_t *to, v8 a, v8 b, v8 c, v8 d) {
    vst4q_u8(to, ((uint8x16x4_t){{a, b, c, d}}));
}

/* ---- Widening ---- */

PX_INLINE vfactor vfactor_make(int32_t value) {
    return vdup_n_u8((uint8_t)value);
}
PX_INLINE vfactors vfactors_make(int32_t first, int32_t second) {
    return (vfactors){vfactor_make(first), vfactor_make(second)};
}

PX_INLINE vw vw_widen(v8 a) {
    return (vw){vmovl_u8(vget_low_u8(a)), vmovl_u8(vget_high_u8(a))};
}
#define VW_WIDEN_SHL(a, count) \
    ((vw){vshll_n_u8(vget_low_u8(a), count), vshll_n_u8(vget_high_u8(a), count)})

PX_INLINE vw vw_add_bytes(v8 a, v8 b) {
    return (vw){vaddl_u8(vget_low_u8(a), vget_low_u8(b)),
                vaddl_u8(vget_high_u8(a), vget_high_u8(b))};
}
PX_INLINE vw vw_sub_bytes(v8 a, v8 b) {
    return (vw){vsubl_u8(vget_low_u8(a), vget_low_u8(b)),
                vsubl_u8(vget_high_u8(a), vget_high_u8(b))};
}
PX_INLINE vw vw_mul_bytes(v8 a, vfactor factor) {
    return (vw){vmull_u8(vget_low_u8(a), factor), vmull_u8(vget_high_u8(a), factor)};
}
PX_INLINE vw vw_mla_bytes(vw sum, v8 a, vfactor factor) {
    return (vw){vmlal_u8(sum.lo, vget_low_u8(a), factor),
                vmlal_u8(sum.hi, vget_high_u8(a), factor)};
}
/* The same for a factor of at most 127. */
PX_INLINE vw vw_add_multiple(vw sum, v8 a, int32_t factor) {
    return vw_mla_bytes(sum, a, vfactor_make(factor));
}
/* a * first + b * second, which must stay below 32768. */
PX_INLINE vw vw_dot_bytes(v8 a, v8 b, vfactors factors) {
    return vw_mla_bytes(vw_mul_bytes(a, factors.first), b, factors.second);
}
/* sum + vw_dot_bytes(a, b, factors) */
PX_INLINE vw vw_add_dot_bytes(vw sum, v8 a, v8 b, vfactors factors) {
    return vw_mla_bytes(vw_mla_bytes(sum, a, factors.first), b, factors.second);
}
/* Flat: the sum of each 2x2 cell of two rows of 2 * VEC_BYTES bytes. */
PX_INLINE vw vw_cell_sums(const uint8_t *top, const uint8_t *bottom) {
    return (vw){vpadalq_u8(vpaddlq_u8(vld1q_u8(top)), vld1q_u8(bottom)),
                vpadalq_u8(vpaddlq_u8(vld1q_u8(top + 16)), vld1q_u8(bottom + 16))};
}

/* ---- 16-bit lanes: wrapping unless the name says otherwise ---- */

#define VW_UNSIGNED_OPERATION(name, operation)                     \
    PX_INLINE vw name(vw a, vw b) {                                \
        return (vw){operation(a.lo, b.lo), operation(a.hi, b.hi)}; \
    }
#define VW_SIGNED_OPERATION(name, operation)                          \
    PX_INLINE vw name(vw a, vw b) {                                   \
        return (vw){UNSIGNED(operation(SIGNED(a.lo), SIGNED(b.lo))),  \
                    UNSIGNED(operation(SIGNED(a.hi), SIGNED(b.hi)))}; \
    }

VW_UNSIGNED_OPERATION(vw_add, vaddq_u16)
VW_UNSIGNED_OPERATION(vw_sub, vsubq_u16)
VW_UNSIGNED_OPERATION(vw_mul, vmulq_u16)
VW_UNSIGNED_OPERATION(vw_and, vandq_u16)
VW_UNSIGNED_OPERATION(vw_or, vorrq_u16)
VW_UNSIGNED_OPERATION(vw_min_unsigned, vminq_u16)
VW_UNSIGNED_OPERATION(vw_max_unsigned, vmaxq_u16)
VW_UNSIGNED_OPERATION(vw_sub_saturate_unsigned, vqsubq_u16)
VW_SIGNED_OPERATION(vw_distance, vabdq_s16) /* |a - b|, which must fit */
VW_SIGNED_OPERATION(vw_min, vminq_s16)
VW_SIGNED_OPERATION(vw_max, vmaxq_s16)
VW_SIGNED_OPERATION(vw_add_saturate, vqaddq_s16)
VW_SIGNED_OPERATION(vw_mul_q15, vqrdmulhq_s16) /* px_mul_q15 */

PX_INLINE vw vw_splat(int32_t value) {
    const uint16x8_t lanes = vdupq_n_u16((uint16_t)value);
    return (vw){lanes, lanes};
}
PX_INLINE vw vw_mla(vw sum, vw a, vw b) {
    return (vw){vmlaq_u16(sum.lo, a.lo, b.lo), vmlaq_u16(sum.hi, a.hi, b.hi)};
}
PX_INLINE vw vw_abs(vw a) {
    return (vw){UNSIGNED(vabsq_s16(SIGNED(a.lo))), UNSIGNED(vabsq_s16(SIGNED(a.hi)))};
}
/* Arithmetic, by a count that may be known only at run time. */
PX_INLINE vw vw_sar(vw a, int32_t count) {
    const int16x8_t by = vdupq_n_s16((int16_t)-count);
    return (vw){UNSIGNED(vshlq_s16(SIGNED(a.lo), by)), UNSIGNED(vshlq_s16(SIGNED(a.hi), by))};
}
#define VW_SHL(a, count) ((vw){vshlq_n_u16((a).lo, count), vshlq_n_u16((a).hi, count)})
#define VW_SHR(a, count) ((vw){vshrq_n_u16((a).lo, count), vshrq_n_u16((a).hi, count)})

/* Any alignment. */
PX_INLINE vw vw_load(const void *from) {
    const uint8_t *bytes = from;
    return (vw){vreinterpretq_u16_u8(vld1q_u8(bytes)), vreinterpretq_u16_u8(vld1q_u8(bytes + 16))};
}
PX_INLINE void vw_store(void *to, vw a) {
    uint8_t *bytes = to;
    vst1q_u8(bytes, vreinterpretq_u8_u16(a.lo));
    vst1q_u8(bytes + 16, vreinterpretq_u8_u16(a.hi));
}
PX_INLINE vw vw_load_flat(const void *from) {
    return vw_load(from);
}
PX_INLINE void vw_store_flat(void *to, vw a) {
    vw_store(to, a);
}

/* The lanes of `a` and the first eight of the vw that follows it in the row. */
PX_INLINE vwindow vwindow_make(vw a, vw next) {
    return (vwindow){{a.lo, a.hi, next.lo}};
}
/* The lanes that start `offset` (1 to 7) values into the window. */
#define VW_AT(window, offset)                                    \
    ((vw){vextq_u16((window).part[0], (window).part[1], offset), \
          vextq_u16((window).part[1], (window).part[2], offset)})

/* ---- Narrowing ---- */

/* Signed lanes, clamped to 0..255. */
PX_INLINE v8 v8_narrow(vw a) {
    return vcombine_u8(vqmovun_s16(SIGNED(a.lo)), vqmovun_s16(SIGNED(a.hi)));
}
/* Signed lanes, shifted right by 1 to 8 with rounding, then clamped. */
#define V8_NARROW_ROUND(a, count) \
    vcombine_u8(vqrshrun_n_s16(SIGNED((a).lo), count), vqrshrun_n_s16(SIGNED((a).hi), count))
/* Unsigned lanes of at most 65407: (a + 128) >> 8. */
PX_INLINE v8 v8_narrow_round_high(vw a) {
    return vcombine_u8(vrshrn_n_u16(a.lo, 8), vrshrn_n_u16(a.hi, 8));
}
/* Unsigned lanes: (a + b) >> 8. */
PX_INLINE v8 v8_narrow_sum_high(vw a, vw b) {
    return vcombine_u8(vaddhn_u16(a.lo, b.lo), vaddhn_u16(a.hi, b.hi));
}
/* (a * (256 - weight) + b * weight + 128) >> 8 */
PX_INLINE v8 v8_blend(v8 a, v8 b, vblend blend) {
    return v8_narrow_round_high(vw_dot_bytes(a, b, blend));
}

/* ---- 32-bit sums ---- */

PX_INLINE vweights vweights_make(int32_t first, int32_t second) {
    return vset_lane_s16((int16_t)second, vdup_n_s16((int16_t)first), 1);
}
/* A pair that is aligned to four bytes. */
PX_INLINE vweights vweights_load(const int16_t *pair) {
    return vreinterpret_s16_s32(vld1_dup_s32((const void *)pair));
}
PX_INLINE vacc vacc_splat(int32_t value) {
    const int32x4_t lanes = vdupq_n_s32(value);
    return (vacc){{lanes, lanes, lanes, lanes}};
}

PX_INLINE int32x4_t add_dot(int32x4_t sum, int16x4_t a, int16x4_t b, vweights weights) {
    return vmlal_lane_s16(vmlal_lane_s16(sum, a, weights, 0), b, weights, 1);
}
/* sum + a * first + b * second, with signed lanes. */
PX_INLINE vacc vacc_add_dot(vacc sum, vw a, vw b, vweights weights) {
    return (vacc){{
        add_dot(sum.part[0], vget_low_s16(SIGNED(a.lo)), vget_low_s16(SIGNED(b.lo)), weights),
        add_dot(sum.part[1], vget_high_s16(SIGNED(a.lo)), vget_high_s16(SIGNED(b.lo)), weights),
        add_dot(sum.part[2], vget_low_s16(SIGNED(a.hi)), vget_low_s16(SIGNED(b.hi)), weights),
        add_dot(sum.part[3], vget_high_s16(SIGNED(a.hi)), vget_high_s16(SIGNED(b.hi)), weights),
    }};
}
PX_INLINE vacc vacc_add_dot_bytes(vacc sum, v8 a, v8 b, vweights weights) {
    return vacc_add_dot(sum, vw_widen(a), vw_widen(b), weights);
}
/* Shifted right arithmetically, then clamped to signed 16 bits. */
PX_INLINE vw vw_narrow_sums(vacc sum, int32_t count) {
    const int32x4_t by = vdupq_n_s32(-count);
    return (vw){
        UNSIGNED(vcombine_s16(vqmovn_s32(vshlq_s32(sum.part[0], by)),
                              vqmovn_s32(vshlq_s32(sum.part[1], by)))),
        UNSIGNED(vcombine_s16(vqmovn_s32(vshlq_s32(sum.part[2], by)),
                              vqmovn_s32(vshlq_s32(sum.part[3], by)))),
    };
}
