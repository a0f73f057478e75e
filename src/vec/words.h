/* More of vec.h's vocabulary, for samples that are deeper than a byte. A vs is one register of
 * 16-bit lanes, for loops that would run out of registers with a vw. */
#pragma once

#include "vec/vec.h"

#if defined(PX_VEC_NEON)

typedef uint16x8_t vs;

/* Each 16 bytes of a v8 are a lane. Lane i lies at `from + i * apart`. */
PX_INLINE v8 v8_load_lanes(const uint8_t *from, ptrdiff_t apart) {
    (void)apart;
    return v8_load(from);
}
PX_INLINE void v8_store_lanes(uint8_t *to, ptrdiff_t apart, v8 a) {
    (void)apart;
    v8_store(to, a);
}
/* Byte index[i] of the same lane, or 0 for an index of 128. */
PX_INLINE v8 v8_pick(v8 a, v8 index) {
#if defined(__aarch64__)
    return vqtbl1q_u8(a, index);
#else
    const uint8x8x2_t table = {{vget_low_u8(a), vget_high_u8(a)}};
    return vcombine_u8(vtbl2_u8(table, vget_low_u8(index)), vtbl2_u8(table, vget_high_u8(index)));
#endif
}
/* Byte i + count of the same lane. The last `count` bytes are undefined. */
#define V8_SLIDE(a, count) vextq_u8(a, a, count)

PX_INLINE vs vs_of_bytes(v8 a) {
    return vreinterpretq_u16_u8(a);
}
/* The high byte of each lane of `high`, over the low byte of `low`. */
PX_INLINE vw vw_join_bytes(vw high, vw low) {
    const vs mask = vdupq_n_u16(0xff00);
    return (vw){vbslq_u16(mask, high.lo, low.lo), vbslq_u16(mask, high.hi, low.hi)};
}
/* `even` and `odd` in turn. */
PX_INLINE vw vw_alternate(int32_t even, int32_t odd) {
    const vs lanes = vreinterpretq_u16_u32(vdupq_n_u32((uint32_t)even | (uint32_t)odd << 16));
    return (vw){lanes, lanes};
}
/* Logical, by a count that may be known only at run time. */
PX_INLINE vw vw_shr(vw a, int32_t count) {
    const int16x8_t by = vdupq_n_s16((int16_t)-count);
    return (vw){vshlq_u16(a.lo, by), vshlq_u16(a.hi, by)};
}

PX_INLINE uint16x4_t neon_mul_q32(uint16x4_t a, uint16x4_t high, uint16x4_t low) {
    return vraddhn_u32(vmull_u16(a, high), vshrq_n_u32(vmull_u16(a, low), 16));
}
/* (a * (high << 16 | low) + 2^31) >> 32, unsigned. The factors are splats. */
PX_INLINE vs vs_mul_q32(vs a, vs high, vs low) {
    return vcombine_u16(neon_mul_q32(vget_low_u16(a), vget_low_u16(high), vget_low_u16(low)),
                        neon_mul_q32(vget_high_u16(a), vget_low_u16(high), vget_low_u16(low)));
}

PX_INLINE void vs_store(uint16_t *to, vs a) {
    vst1q_u16(to, a);
}
/* (a + b + 1) >> 1, unsigned. */
PX_INLINE vs vs_average(vs a, vs b) {
    return vrhaddq_u16(a, b);
}
PX_INLINE vs vs_sub(vs a, vs b) {
    return vsubq_u16(a, b);
}
/* a + b, signed, clamped to 0..32767. */
PX_INLINE vs vs_add_clamp(vs a, vs b) {
    return UNSIGNED(vmaxq_s16(vqaddq_s16(SIGNED(a), SIGNED(b)), vdupq_n_s16(0)));
}
#define VS_SAR(a, count) UNSIGNED(vshrq_n_s16(SIGNED(a), count))
/* a + VS_SAR(b, count) */
#define VS_ADD_SAR(a, b, count) UNSIGNED(vsraq_n_s16(SIGNED(a), SIGNED(b), count))

/* VEC_BYTES consecutive samples, as the even ones and the odd ones. */
PX_INLINE vw vw_load_split(const uint16_t *from) {
    const uint16x8x2_t both = vld2q_u16(from);
    return (vw){both.val[0], both.val[1]};
}

/* VLINE_SAMPLES of a row and their neighbours, for work that differs between even and odd ones. */
enum { VLINE_SAMPLES = 16 };
typedef struct vline {
    vs at[6];
} vline;

/* Reads `radius`, 0 to 2, more samples on each side. */
PX_INLINE vline vline_load(const uint16_t *from, int32_t radius) {
    const vw first = vw_load_split(from - radius);
    if (radius == 0)
        return (vline){{first.lo, first.lo, first.lo, first.hi, first.hi, first.hi}};
    const vw last = vw_load_split(from + radius);
    if (radius == 1)
        return (vline){{first.lo, first.lo, first.hi, last.lo, last.hi, last.hi}};
    const vw middle = vw_load_split(from);
    return (vline){{first.lo, first.hi, middle.lo, middle.hi, last.lo, last.hi}};
}
/* The samples that lie `offset` to the right of the even (0) or the odd (1) ones. */
#define VLINE_AT(line, parity, offset) ((line).at[2 + (parity) + (offset)])
/* Stores what was worked out for the even samples and for the odd ones. */
PX_INLINE void vline_store(uint16_t *to, vs even, vs odd) {
    vst2q_u16(to, ((uint16x8x2_t){{even, odd}}));
}

#else

typedef v8 vs;

PX_INLINE v8 v8_load_lanes(const uint8_t *from, ptrdiff_t apart) {
    return x86_load_lanes(from, apart);
}
PX_INLINE void v8_store_lanes(uint8_t *to, ptrdiff_t apart, v8 a) {
#if defined(PX_VEC_AVX2)
    _mm_storeu_si128((void *)to, _mm256_castsi256_si128(a));
    _mm_storeu_si128((void *)(to + apart), _mm256_extracti128_si256(a, 1));
#else
    (void)apart;
    v8_store(to, a);
#endif
}
PX_INLINE v8 v8_pick(v8 a, v8 index) {
    return X86(shuffle_epi8)(a, index);
}
#define V8_SLIDE(a, count) X86_WHOLE(srli)(a, count)

PX_INLINE vs vs_of_bytes(v8 a) {
    return a;
}
PX_INLINE vw vw_join_bytes(vw high, vw low) {
    const vs mask = x86_words(0xff00);
    return (vw){v8_select(mask, high.lo, low.lo), v8_select(mask, high.hi, low.hi)};
}
PX_INLINE vw vw_alternate(int32_t even, int32_t odd) {
    const vs lanes = vweights_make(even, odd);
    return (vw){lanes, lanes};
}
PX_INLINE vw vw_shr(vw a, int32_t count) {
    return x86_shr(a, count);
}

PX_INLINE vs vs_average(vs a, vs b) {
    return X86(avg_epu16)(a, b);
}
PX_INLINE vs vs_mul_q32(vs a, vs high, vs low) {
    /* Bits 16 to 31 come from two products, whose half sum cannot overflow. */
    const vs first = X86(mullo_epi16)(a, high), second = X86(mulhi_epu16)(a, low);
    const vs half =
        X86(add_epi16)(v8_and(first, second), X86(srli_epi16)(v8_xor(first, second), 1));
    return X86(add_epi16)(X86(mulhi_epu16)(a, high),
                          vs_average(X86(srli_epi16)(half, 14), x86_zero()));
}

PX_INLINE vs vs_load(const uint16_t *from) {
    return v8_load((const uint8_t *)from);
}
PX_INLINE void vs_store(uint16_t *to, vs a) {
    v8_store((uint8_t *)to, a);
}
PX_INLINE vs vs_sub(vs a, vs b) {
    return X86(sub_epi16)(a, b);
}
PX_INLINE vs vs_add_clamp(vs a, vs b) {
    return X86(max_epi16)(X86(adds_epi16)(a, b), x86_zero());
}
#define VS_SAR(a, count) X86(srai_epi16)(a, count)
#define VS_ADD_SAR(a, b, count) X86(add_epi16)(a, VS_SAR(b, count))

PX_INLINE vw vw_load_split(const uint16_t *from) {
    const vw all = vw_load(from);
    const vw even = vw_and(all, vw_alternate(0xffff, 0));
    return (vw){X86(packus_epi32)(even.lo, even.hi),
                X86(packus_epi32)(X86(srli_epi32)(all.lo, 16), X86(srli_epi32)(all.hi, 16))};
}

/* Splitting costs more than it saves here: both kinds of work are done on every sample. */
enum { VLINE_SAMPLES = VEC_BYTES / 2 };
typedef const uint16_t *vline;

PX_INLINE vline vline_load(const uint16_t *from, int32_t radius) {
    (void)radius;
    return from;
}
#define VLINE_AT(line, parity, offset) ((void)(parity), vs_load((line) + (offset)))
PX_INLINE void vline_store(uint16_t *to, vs even, vs odd) {
    vs_store(to, X86(blend_epi16)(even, odd, 0xaa));
}

#endif
