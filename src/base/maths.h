/* Arithmetic that gives the same result on every target. The C library's pow does not. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PX_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PX_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PX_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PX_INLINE static inline __attribute__((always_inline))

/* Before a loop with a small constant count. */
#if defined(__clang__)
#define PX_UNROLL _Pragma("unroll")
#elif __GNUC__ >= 8
#define PX_UNROLL _Pragma("GCC unroll 16")
#else
#define PX_UNROLL
#endif

static inline int32_t px_clamp(int32_t value, int32_t low, int32_t high) {
    return value < low ? low : PX_MIN(value, high);
}

static inline uint8_t px_saturate(int32_t value) {
    return (uint8_t)px_clamp(value, 0, 255);
}

/* The rounding Q15 multiply of NEON and SSSE3. At most one operand may be -32768. */
static inline int32_t px_mul_q15(int32_t a, int32_t b) {
    return (a * b + (1 << 14)) >> 15;
}

static inline size_t px_round_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static inline uint32_t px_shift_up(uint32_t value, uint32_t shift) {
    return (value + (1U << shift) - 1) >> shift;
}

/* False if the product is too large for one object. */
static inline bool px_checked_size(uint64_t count, uint64_t size, size_t *bytes) {
    uint64_t product = 0;
    if (__builtin_mul_overflow(count, size, &product) || product > PTRDIFF_MAX)
        return false;
    *bytes = (size_t)product;
    return true;
}

static inline double px_abs(double value) {
    return __builtin_fabs(value);
}

/* These three need a result that fits. */
static inline int32_t px_floor(double value) {
    const int32_t whole = (int32_t)value;
    return whole - (whole > value);
}

static inline int32_t px_ceil(double value) {
    return -px_floor(-value);
}

static inline int32_t px_round(double value) {
    return px_floor(value + 0.5);
}

/* value > 0; and |power| < 700. Natural, and good to about 14 digits. */
double px_log(double value);
double px_exp(double power);
/* base >= 0, exponent > 0. Good to about 13 digits. */
double px_pow(double base, double exponent);
/* value >= 0. Good to about 14 digits. */
double px_sqrt(double value);
/* value >= 0. In radians, good to about 12 digits. */
double px_atan(double value);
/* |degrees| < 1e9. Good to about 15 digits, and exact at each quarter turn. */
double px_sin_degrees(double degrees);
