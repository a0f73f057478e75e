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
/* Stores the sum of all lanes, which is at most 255. */
PX_INLINE void v8_store_sum(uint8_t *to, v8 a) {
#if defined(__aarch64__)
    *to = vaddvq_u8(a);
#else
    const uint8x8_t half = vadd_u8(vget_low_u8(a), vget_high_u8(a));
    vst1_lane_u8(to, vreinterpret_u8_u64(vpaddl_u32(vpaddl_u16(vpaddl_u8(half)))), 0);
#endif
}

#else

PX_INLINE v8 v8_equal(v8 a, v8 b) {
    return X86(cmpeq_epi8)(a, b);
}
PX_INLINE v8 v8_average_down(v8 a, v8 b) {
    return v8_sub(v8_average(a, b), v8_and(v8_xor(a, b), v8_splat(1)));
}
PX_INLINE void v8_store_sum(uint8_t *to, v8 a) {
#if defined(PX_VEC_AVX2)
    const __m128i lane = _mm_add_epi8(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1));
#else
    const __m128i lane = a;
#endif
    const __m128i half = _mm_add_epi8(lane, _mm_unpackhi_epi64(lane, lane));
    *to = (uint8_t)_mm_cvtsi128_si32(_mm_sad_epu8(half, _mm_setzero_si128()));
}

#endif
