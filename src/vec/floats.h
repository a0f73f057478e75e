/* vf: VEC_BYTES / 4 single-precision lanes, in memory order. Results round to nearest. */
#pragma once

#include "vec/vec.h"

#define VF_LANES (VEC_BYTES / 4)

#if defined(PX_VEC_NEON)

typedef float32x4_t vf;

PX_INLINE vf vf_load(const float *from) {
    return vld1q_f32(from);
}
/* Any alignment. */
PX_INLINE void vf_store(uint8_t *to, vf a) {
    vst1q_u8(to, vreinterpretq_u8_f32(a));
}
/* 2 * VF_LANES bytes, as numbers. */
PX_INLINE void vf_load_bytes(const uint8_t *from, vf parts[2]) {
    const uint16x8_t words = vmovl_u8(vld1_u8(from));
    parts[0] = vcvtq_f32_u32(vmovl_u16(vget_low_u16(words)));
    parts[1] = vcvtq_f32_u32(vmovl_u16(vget_high_u16(words)));
}
PX_INLINE vf vf_add(vf a, vf b) {
    return vaddq_f32(a, b);
}
/* sum + a * b, for a product that is exact. */
PX_INLINE vf vf_mla(vf sum, vf a, vf b) {
    return vmlaq_f32(sum, a, b);
}

#else

#if defined(PX_VEC_AVX2)
typedef __m256 vf;
#define X86_LOAD_QUARTER(from) _mm_loadl_epi64((const void *)(from))
#else
typedef __m128 vf;
PX_INLINE __m128i x86_load_four(const uint8_t *from) {
    int32_t bytes = 0;
    memcpy(&bytes, from, sizeof bytes);
    return _mm_cvtsi32_si128(bytes);
}
#define X86_LOAD_QUARTER(from) x86_load_four(from)
#endif

PX_INLINE vf vf_load(const float *from) {
    return X86(loadu_ps)(from);
}
PX_INLINE void vf_store(uint8_t *to, vf a) {
    memcpy(to, &a, sizeof a);
}
PX_INLINE void vf_load_bytes(const uint8_t *from, vf parts[2]) {
    parts[0] = X86(cvtepi32_ps)(X86(cvtepu8_epi32)(X86_LOAD_QUARTER(from)));
    parts[1] = X86(cvtepi32_ps)(X86(cvtepu8_epi32)(X86_LOAD_QUARTER(from + VF_LANES)));
}
PX_INLINE vf vf_add(vf a, vf b) {
    return X86(add_ps)(a, b);
}
PX_INLINE vf vf_mla(vf sum, vf a, vf b) {
    return vf_add(sum, X86(mul_ps)(a, b));
}

#endif
