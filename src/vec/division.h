/* Exact division and square roots of whole numbers, by way of single precision. A quotient
 * truncates, and is 0 where the divisor is. */
#pragma once

#include "vec/floats.h"
#include "vec/integers.h"

#if defined(PX_VEC_NEON)

PX_INLINE vf vf_of_signed(v8 a) {
    return vcvtq_f32_s32((int32x4_t)a);
}
PX_INLINE vf vf_of_magnitude(v8 a) {
    return vcvtq_f32_u32((uint32x4_t)a);
}
PX_INLINE v8 v32_truncate(vf a) {
    return (v8)vcvtq_s32_f32(a);
}
PX_INLINE vf vf_mul(vf a, vf b) {
    return vmulq_f32(a, b);
}
/* One Newton step towards (1 + bias) / b. From the first estimate it falls short by at most 8.2e-6
 * of that, and from a second by only its own rounding. */
PX_INLINE vf neon_refine(vf b, vf estimate, float bias) {
    return vmulq_f32(estimate, vmlsq_f32(vdupq_n_f32(2 + bias), b, estimate));
}
/* (1 + bias) / b, within 2^-22 of it. The bias is a multiple of 2^-22. */
PX_INLINE vf vf_reciprocal(vf b, float bias) {
    const vf estimate = vrecpeq_f32(b);
    return neon_refine(b, vmulq_f32(estimate, vrecpsq_f32(b, estimate)), bias);
}
/* For |a| below 2^16, or else below 2^20. The reciprocal is made slightly too large, so that a
 * whole quotient is reached, but by less than 1 / |a| of itself, so that no other reaches the next
 * whole number. A divisor of 0 gives NaN, which converts to 0. */
PX_INLINE v8 v32_small_quotient(v8 a, v8 b, bool is_16_bit) {
    const vf divisor = vf_of_signed(b);
    const vf reciprocal = is_16_bit ? neon_refine(divisor, vrecpeq_f32(divisor), 0x1.6p-17F)
                                    : vf_reciprocal(divisor, 0x1p-21F);
    return v32_truncate(vmulq_f32(vf_of_signed(a), reciprocal));
}
/* Within 2^-20 of it, for a of at least 1. */
PX_INLINE vf vf_sqrt(vf a) {
    vf inverse = vrsqrteq_f32(a);
    inverse = vmulq_f32(inverse, vrsqrtsq_f32(vmulq_f32(a, inverse), inverse));
    inverse = vmulq_f32(inverse, vrsqrtsq_f32(vmulq_f32(a, inverse), inverse));
    return vmulq_f32(a, inverse);
}

#else

PX_INLINE vf vf_of_signed(v8 a) {
    return X86(cvtepi32_ps)(a);
}
/* For at most 2^31, which converts to its negative. */
PX_INLINE vf vf_of_magnitude(v8 a) {
    return X86(andnot_ps)(X86(set1_ps)(-0.0F), vf_of_signed(a));
}
PX_INLINE v8 v32_truncate(vf a) {
    return X86(cvttps_epi32)(a);
}
PX_INLINE vf vf_mul(vf a, vf b) {
    return X86(mul_ps)(a, b);
}
PX_INLINE vf vf_reciprocal(vf b, float bias) {
    return X86(div_ps)(X86(set1_ps)(1 + bias), b);
}
/* A divisor of 0 becomes -1 and not infinity, since the caller may have unmasked that exception. */
PX_INLINE v8 v32_small_quotient(v8 a, v8 b, bool is_16_bit) {
    (void)is_16_bit;
    const v8 is_zero = v32_equal(b, x86_zero());
    return v32_truncate(
        X86(div_ps)(vf_of_signed(v8_clear(a, is_zero)), vf_of_signed(v8_or(b, is_zero))));
}
PX_INLINE vf vf_sqrt(vf a) {
    return X86(sqrt_ps)(a);
}

#endif

PX_INLINE v8 v16_quotient(v8 a, v8 b, bool is_signed) {
    v8 left[2], right[2];
    v16_widen(a, is_signed, left);
    v16_widen(b, is_signed, right);
    return v32_narrow(v32_small_quotient(left[0], right[0], true),
                      v32_small_quotient(left[1], right[1], true), is_signed);
}

/* For any operands. With a reciprocal that is slightly too small, a first quotient of the
 * magnitudes falls short by at most 2^13, and one of the remainder by at most 1. */
PX_INLINE v8 v32_quotient(v8 a, v8 b) {
    const v8 is_zero = v32_equal(b, v32_splat(0));
    const v8 divisor = v32_abs(v8_or(b, is_zero));
    const vf reciprocal = vf_reciprocal(vf_of_magnitude(divisor), -0x1p-20F);
    v8 rest = v32_abs(v8_clear(a, is_zero)), quotient = v32_splat(0);
    PX_UNROLL
    for (int32_t round = 0; round < 2; round++) {
        const v8 part = v32_truncate(vf_mul(vf_of_magnitude(rest), reciprocal));
        quotient = v32_add(quotient, part);
        rest = v32_sub(rest, v32_mul(part, divisor));
    }
    quotient = v32_sub(quotient, v32_equal(v32_max_unsigned(rest, divisor), rest));
    return v32_negate_where(v32_sar(v8_xor(a, b), 31), quotient);
}

/* Rounded down, for a of at least 0. The estimate is off by at most 1. */
PX_INLINE v8 v32_sqrt(v8 a) {
    const v8 root = v32_truncate(vf_sqrt(vf_of_signed(v32_max(a, v32_splat(1)))));
    const v8 rest = v32_sub(a, v32_mul(root, root));
    return v32_sub(v32_add(root, v32_sar(rest, 31)), v32_above(rest, v32_add(root, root)));
}
