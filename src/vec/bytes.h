/* Operations on bytes for comparing, counting and averaging, beyond those of vec.h. */
#pragma once

#include "vec/vec.h"

#if defined(PX_VEC_NEON)

/* 255 where a == b, else 0. */
PX_INLINE v8 v8_equal(v8 a, v8 b) {
    return vceqq_u8(a, b);
}
/* (a + b) >> 1 */
PX_INLINE v8 v8_average_down(v8 a, v8 b) {
    return vhaddq_u8(a, b);
}
/* Takes 64 lanes of 0 or 255. Stores lane x as bit x / 8 of flags[x % 8], and how many are set. */
PX_INLINE void v8_store_flags(uint8_t *flags, uint8_t *count, const v8 *lanes) {
    const v8 front = v8_select(v8_splat(0x03), lanes[0], lanes[1]);
    const v8 back = v8_select(v8_splat(0x30), lanes[2], lanes[3]);
    const v8 all = v8_select(v8_splat(0x0f), front, back);
    const uint8x8_t bits = vbsl_u8(vdup_n_u8(0x55), vget_low_u8(all), vget_high_u8(all));
    vst1_u8(flags, bits);
#if defined(__aarch64__)
    *count = vaddv_u8(vcnt_u8(bits));
#else
    vst1_lane_u8(count, vreinterpret_u8_u64(vpaddl_u32(vpaddl_u16(vpaddl_u8(vcnt_u8(bits))))), 0);
#endif
}

/* A sum of all the lanes of some vectors, which fits 16 bits. */
typedef uint16x8_t vtotal;
PX_INLINE vtotal vtotal_zero(void) {
    return vdupq_n_u16(0);
}
PX_INLINE vtotal vtotal_add(vtotal total, v8 a) {
    return vpadalq_u8(total, a);
}
/* Two bytes, at an even address. */
PX_INLINE void vtotal_store(uint8_t *to, vtotal total) {
    const uint16x4_t half = vadd_u16(vget_low_u16(total), vget_high_u16(total));
    vst1_lane_u16((void *)to, vreinterpret_u16_u64(vpaddl_u32(vpaddl_u16(half))), 0);
}

#else

PX_INLINE v8 v8_equal(v8 a, v8 b) {
    return X86(cmpeq_epi8)(a, b);
}
PX_INLINE v8 v8_average_down(v8 a, v8 b) {
    return v8_sub(v8_average(a, b), v8_and(v8_xor(a, b), v8_splat(1)));
}

/* Adds up the vector's groups of eight bytes as 16-bit lanes, and so as bytes if none carries. */
PX_INLINE __m128i x86_fold(v8 a) {
#if defined(PX_VEC_AVX2)
    const __m128i lane = _mm_add_epi16(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1));
#else
    const __m128i lane = a;
#endif
    return _mm_add_epi16(lane, _mm_unpackhi_epi64(lane, lane));
}

PX_INLINE void v8_store_flags(uint8_t *flags, uint8_t *count, const v8 *lanes) {
#define EIGHT(bit) bit, bit, bit, bit, bit, bit, bit, bit
    static const uint8_t places[64] = {EIGHT(1),  EIGHT(2),  EIGHT(4),  EIGHT(8),
                                       EIGHT(16), EIGHT(32), EIGHT(64), EIGHT(128)};
#undef EIGHT
    v8 bits = x86_zero(), set = x86_zero();
    PX_UNROLL
    for (size_t i = 0; i < sizeof places / VEC_BYTES; i++) {
        bits = v8_or(bits, v8_and(lanes[i], v8_load(places + i * VEC_BYTES)));
        set = v8_sub(set, lanes[i]);
    }
    _mm_storel_epi64((void *)flags, x86_fold(bits));
    *count = (uint8_t)_mm_cvtsi128_si32(_mm_sad_epu8(x86_fold(set), _mm_setzero_si128()));
}

typedef v8 vtotal;
PX_INLINE vtotal vtotal_zero(void) {
    return x86_zero();
}
PX_INLINE vtotal vtotal_add(vtotal total, v8 a) {
    return x86_add(total, X86(sad_epu8)(a, x86_zero()));
}
PX_INLINE void vtotal_store(uint8_t *to, vtotal total) {
    const uint16_t sum = (uint16_t)_mm_cvtsi128_si32(x86_fold(total));
    memcpy(to, &sum, sizeof sum);
}

#endif
