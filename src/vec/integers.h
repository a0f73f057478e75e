/* Whole-number operations on one register, for code that picks its lane width at run time. A v8
 * here holds lanes of 8, 16 or 32 bits in memory order; the name says which. Lanes of 16 and 32
 * bits are signed unless the name says otherwise, and a comparison gives all ones or zero. */
#pragma once

#include <string.h>

#include "vec/bytes.h"

#if defined(PX_VEC_NEON)
#define VEC_BINARY(name, x86, neon, type)  \
    PX_INLINE v8 name(v8 a, v8 b) {        \
        return (v8)neon((type)a, (type)b); \
    }
#else
#define VEC_BINARY(name, x86, neon, type) \
    PX_INLINE v8 name(v8 a, v8 b) {       \
        return X86(x86)(a, b);            \
    }
#endif

VEC_BINARY(v8_sub_saturate, subs_epu8, vqsubq_u8, uint8x16_t)
VEC_BINARY(v16_add, add_epi16, vaddq_s16, int16x8_t)
VEC_BINARY(v16_sub, sub_epi16, vsubq_s16, int16x8_t)
VEC_BINARY(v16_mul, mullo_epi16, vmulq_s16, int16x8_t)
VEC_BINARY(v16_min, min_epi16, vminq_s16, int16x8_t)
VEC_BINARY(v16_max, max_epi16, vmaxq_s16, int16x8_t)
VEC_BINARY(v16_min_unsigned, min_epu16, vminq_u16, uint16x8_t)
VEC_BINARY(v16_max_unsigned, max_epu16, vmaxq_u16, uint16x8_t)
VEC_BINARY(v16_sub_saturate_unsigned, subs_epu16, vqsubq_u16, uint16x8_t)
VEC_BINARY(v16_above, cmpgt_epi16, vcgtq_s16, int16x8_t)
VEC_BINARY(v16_equal, cmpeq_epi16, vceqq_s16, int16x8_t)
VEC_BINARY(v32_add, add_epi32, vaddq_s32, int32x4_t)
VEC_BINARY(v32_sub, sub_epi32, vsubq_s32, int32x4_t)
VEC_BINARY(v32_mul, mullo_epi32, vmulq_s32, int32x4_t)
VEC_BINARY(v32_min, min_epi32, vminq_s32, int32x4_t)
VEC_BINARY(v32_max, max_epi32, vmaxq_s32, int32x4_t)
VEC_BINARY(v32_max_unsigned, max_epu32, vmaxq_u32, uint32x4_t)
VEC_BINARY(v32_above, cmpgt_epi32, vcgtq_s32, int32x4_t)
VEC_BINARY(v32_equal, cmpeq_epi32, vceqq_s32, int32x4_t)

#if defined(PX_VEC_NEON)

PX_INLINE v8 v32_splat(uint32_t value) {
    return (v8)vdupq_n_u32(value);
}
/* a & ~b */
PX_INLINE v8 v8_clear(v8 a, v8 b) {
    return vbicq_u8(a, b);
}
PX_INLINE v8 v16_above_unsigned(v8 a, v8 b) {
    return (v8)vcgtq_u16((uint16x8_t)a, (uint16x8_t)b);
}
/* The most negative number stays as it is, which is right when it is read as unsigned. */
PX_INLINE v8 v16_abs(v8 a) {
    return (v8)vabsq_s16((int16x8_t)a);
}
PX_INLINE v8 v32_abs(v8 a) {
    return (v8)vabsq_s32((int32x4_t)a);
}

/* Logical (shr) and arithmetic (sar) shifts, by less than the lane's bits. */
PX_INLINE v8 v8_shr(v8 a, int32_t count) {
    return vshlq_u8(a, vdupq_n_s8((int8_t)-count));
}
PX_INLINE v8 v16_shr(v8 a, int32_t count) {
    return (v8)vshlq_u16((uint16x8_t)a, vdupq_n_s16((int16_t)-count));
}
PX_INLINE v8 v16_sar(v8 a, int32_t count) {
    return (v8)vshlq_s16((int16x8_t)a, vdupq_n_s16((int16_t)-count));
}
PX_INLINE v8 v32_sar(v8 a, int32_t count) {
    return (v8)vshlq_s32((int32x4_t)a, vdupq_n_s32(-count));
}
/* The same with a count in each lane. */
PX_INLINE v8 v32_shl_each(v8 a, v8 counts) {
    return (v8)vshlq_s32((int32x4_t)a, (int32x4_t)counts);
}
PX_INLINE v8 v32_sar_each(v8 a, v8 counts) {
    return (v8)vshlq_s32((int32x4_t)a, vnegq_s32((int32x4_t)counts));
}

/* Widening: the low half of the lanes goes to wide[0], and the high half to wide[1]. */
PX_INLINE void v8_widen(v8 a, bool is_signed, v8 wide[2]) {
    wide[0] = is_signed ? (v8)vmovl_s8(vget_low_s8((int8x16_t)a)) : (v8)vmovl_u8(vget_low_u8(a));
    wide[1] = is_signed ? (v8)vmovl_s8(vget_high_s8((int8x16_t)a)) : (v8)vmovl_u8(vget_high_u8(a));
}
PX_INLINE void v16_widen(v8 a, bool is_signed, v8 wide[2]) {
    wide[0] = is_signed ? (v8)vmovl_s16(vget_low_s16((int16x8_t)a))
                        : (v8)vmovl_u16(vget_low_u16((uint16x8_t)a));
    wide[1] = is_signed ? (v8)vmovl_s16(vget_high_s16((int16x8_t)a))
                        : (v8)vmovl_u16(vget_high_u16((uint16x8_t)a));
}
PX_INLINE void v8_mul_wide(v8 a, v8 b, v8 wide[2]) {
    wide[0] = (v8)vmull_u8(vget_low_u8(a), vget_low_u8(b));
    wide[1] = (v8)vmull_u8(vget_high_u8(a), vget_high_u8(b));
}
PX_INLINE void v16_mul_wide(v8 a, v8 b, bool is_signed, v8 wide[2]) {
    const int16x8_t left = (int16x8_t)a, right = (int16x8_t)b;
    wide[0] = is_signed ? (v8)vmull_s16(vget_low_s16(left), vget_low_s16(right))
                        : (v8)vmull_u16(vget_low_u16((uint16x8_t)a), vget_low_u16((uint16x8_t)b));
    wide[1] = is_signed ? (v8)vmull_s16(vget_high_s16(left), vget_high_s16(right))
                        : (v8)vmull_u16(vget_high_u16((uint16x8_t)a), vget_high_u16((uint16x8_t)b));
}
/* (a * b) >> 16, unsigned. */
PX_INLINE v8 v16_mul_high(v8 a, v8 b) {
    v8 wide[2];
    v16_mul_wide(a, b, false, wide);
    return (v8)vcombine_u16(vshrn_n_u32((uint32x4_t)wide[0], 16),
                            vshrn_n_u32((uint32x4_t)wide[1], 16));
}

/* Narrowing: the signed lanes of a and then b, clamped to a signed or an unsigned half. */
PX_INLINE v8 v16_narrow(v8 a, v8 b, bool to_signed) {
    return to_signed ? (v8)vcombine_s8(vqmovn_s16((int16x8_t)a), vqmovn_s16((int16x8_t)b))
                     : vcombine_u8(vqmovun_s16((int16x8_t)a), vqmovun_s16((int16x8_t)b));
}
PX_INLINE v8 v32_narrow(v8 a, v8 b, bool to_signed) {
    return to_signed ? (v8)vcombine_s16(vqmovn_s32((int32x4_t)a), vqmovn_s32((int32x4_t)b))
                     : (v8)vcombine_u16(vqmovun_s32((int32x4_t)a), vqmovun_s32((int32x4_t)b));
}

/* The sums of a vacc that was made of flat vws, in memory order. */
PX_INLINE void vacc_flatten(vacc sum, v8 parts[4]) {
    PX_UNROLL
    for (size_t i = 0; i < 4; i++)
        parts[i] = (v8)sum.part[i];
}
PX_INLINE vw vw_of(v8 low, v8 high) {
    return (vw){(uint16x8_t)low, (uint16x8_t)high};
}

#else

PX_INLINE v8 v32_splat(uint32_t value) {
    return X86(set1_epi32)((int32_t)value);
}
PX_INLINE v8 v8_clear(v8 a, v8 b) {
    return X86_WHOLE(andnot)(b, a);
}
PX_INLINE v8 v16_above_unsigned(v8 a, v8 b) {
    return v16_above(v8_xor(a, x86_words(0x8000)), v8_xor(b, x86_words(0x8000)));
}
PX_INLINE v8 v16_abs(v8 a) {
    return X86(abs_epi16)(a);
}
PX_INLINE v8 v32_abs(v8 a) {
    return X86(abs_epi32)(a);
}

PX_INLINE v8 v8_shr(v8 a, int32_t count) {
    return v8_and(X86(srli_epi16)(a, count), v8_splat(0xff >> count));
}
PX_INLINE v8 v16_shr(v8 a, int32_t count) {
    return X86(srli_epi16)(a, count);
}
PX_INLINE v8 v16_sar(v8 a, int32_t count) {
    return X86(srai_epi16)(a, count);
}
PX_INLINE v8 v32_sar(v8 a, int32_t count) {
    return X86(srai_epi32)(a, count);
}

#if defined(PX_VEC_AVX2)
#define X86_HALF(a, half) ((half) ? _mm256_extracti128_si256(a, 1) : _mm256_castsi256_si128(a))
PX_INLINE v8 v32_shl_each(v8 a, v8 counts) {
    return _mm256_sllv_epi32(a, counts);
}
PX_INLINE v8 v32_sar_each(v8 a, v8 counts) {
    return _mm256_srav_epi32(a, counts);
}
/* Puts the results of unpacking within 128-bit lanes in memory order. */
PX_INLINE void x86_flatten(v8 low, v8 high, v8 flat[2]) {
    flat[0] = _mm256_permute2x128_si256(low, high, 0x20);
    flat[1] = _mm256_permute2x128_si256(low, high, 0x31);
}
#else
#define X86_HALF(a, half) ((half) ? _mm_unpackhi_epi64(a, a) : (a))
/* SSE shifts all lanes alike, so each bit of the counts takes a turn. */
PX_INLINE v8 x86_shift_each(v8 a, v8 counts, bool left) {
    PX_UNROLL
    for (int32_t bit = 0; bit < 5; bit++) {
        const v8 wanted = _mm_srai_epi32(_mm_slli_epi32(counts, 31 - bit), 31);
        a = v8_select(wanted, left ? _mm_slli_epi32(a, 1 << bit) : _mm_srai_epi32(a, 1 << bit), a);
    }
    return a;
}
PX_INLINE v8 v32_shl_each(v8 a, v8 counts) {
    return x86_shift_each(a, counts, true);
}
PX_INLINE v8 v32_sar_each(v8 a, v8 counts) {
    return x86_shift_each(a, counts, false);
}
PX_INLINE void x86_flatten(v8 low, v8 high, v8 flat[2]) {
    flat[0] = low;
    flat[1] = high;
}
#endif

PX_INLINE void v8_widen(v8 a, bool is_signed, v8 wide[2]) {
    wide[0] = is_signed ? X86(cvtepi8_epi16)(X86_HALF(a, 0)) : X86(cvtepu8_epi16)(X86_HALF(a, 0));
    wide[1] = is_signed ? X86(cvtepi8_epi16)(X86_HALF(a, 1)) : X86(cvtepu8_epi16)(X86_HALF(a, 1));
}
PX_INLINE void v16_widen(v8 a, bool is_signed, v8 wide[2]) {
    wide[0] = is_signed ? X86(cvtepi16_epi32)(X86_HALF(a, 0)) : X86(cvtepu16_epi32)(X86_HALF(a, 0));
    wide[1] = is_signed ? X86(cvtepi16_epi32)(X86_HALF(a, 1)) : X86(cvtepu16_epi32)(X86_HALF(a, 1));
}
PX_INLINE void v8_mul_wide(v8 a, v8 b, v8 wide[2]) {
    const vw product = vw_mul(vw_widen(a), vw_widen(b));
    x86_flatten(product.lo, product.hi, wide);
}
PX_INLINE v8 v16_mul_high(v8 a, v8 b) {
    return X86(mulhi_epu16)(a, b);
}
PX_INLINE void v16_mul_wide(v8 a, v8 b, bool is_signed, v8 wide[2]) {
    const v8 low = v16_mul(a, b), high = is_signed ? X86(mulhi_epi16)(a, b) : v16_mul_high(a, b);
    x86_flatten(X86(unpacklo_epi16)(low, high), X86(unpackhi_epi16)(low, high), wide);
}

PX_INLINE v8 v16_narrow(v8 a, v8 b, bool to_signed) {
    return v8_from_flat(to_signed ? X86(packs_epi16)(a, b) : X86(packus_epi16)(a, b));
}
PX_INLINE v8 v32_narrow(v8 a, v8 b, bool to_signed) {
    return v8_from_flat(to_signed ? X86(packs_epi32)(a, b) : X86(packus_epi32)(a, b));
}

PX_INLINE void vacc_flatten(vacc sum, v8 parts[4]) {
    x86_flatten(sum.part[0], sum.part[1], parts);
    x86_flatten(sum.part[2], sum.part[3], parts + 2);
}
PX_INLINE vw vw_of(v8 low, v8 high) {
    return (vw){low, high};
}

#endif

PX_INLINE v8 v16_splat(uint32_t value) {
    return v32_splat((value & 0xffff) * 0x10001U);
}
/* -a where the mask is all ones, else a. */
PX_INLINE v8 v16_negate_where(v8 mask, v8 a) {
    return v16_sub(v8_xor(a, mask), mask);
}
PX_INLINE v8 v32_negate_where(v8 mask, v8 a) {
    return v32_sub(v8_xor(a, mask), mask);
}
