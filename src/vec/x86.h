/* The vocabulary of vec.h on SSE4.1 and AVX2; neon.h documents it. Each 128-bit lane of a vw
 * holds the same lane of the bytes that it came from. */
#pragma once

#include <string.h>

#if defined(PX_VEC_AVX2)
#include "vec/avx2.h"
#else
#include "vec/sse.h"
#endif

typedef struct vw {
    v8 lo, hi;
} vw;
typedef struct vacc {
    v8 part[4];
} vacc;
typedef v8 vfactor, vfactors, vblend, vweights;
typedef struct vwindow {
    v8 part[3];
} vwindow;

#define X86_PATTERN(at, ...)                                                                    \
    X86_LANES(at(0, __VA_ARGS__), at(1, __VA_ARGS__), at(2, __VA_ARGS__), at(3, __VA_ARGS__),   \
              at(4, __VA_ARGS__), at(5, __VA_ARGS__), at(6, __VA_ARGS__), at(7, __VA_ARGS__),   \
              at(8, __VA_ARGS__), at(9, __VA_ARGS__), at(10, __VA_ARGS__), at(11, __VA_ARGS__), \
              at(12, __VA_ARGS__), at(13, __VA_ARGS__), at(14, __VA_ARGS__), at(15, __VA_ARGS__))

PX_INLINE v8 x86_words(int32_t value) {
    return X86(set1_epi16)((int16_t)value);
}
PX_INLINE v8 x86_zero(void) {
    return X86_WHOLE(setzero)();
}
/* Each byte of a, followed by that of b. */
PX_INLINE vw x86_zip(v8 a, v8 b) {
    return (vw){X86(unpacklo_epi8)(a, b), X86(unpackhi_epi8)(a, b)};
}

PX_INLINE void vec_prefetch(const uint8_t *address) {
    __builtin_prefetch(address + 1024, 0, 3);
}
PX_INLINE void vec_prefetch_store(const uint8_t *address, size_t bytes) {
    __builtin_prefetch(address + 2048, 1);
    if (bytes > 64)
        __builtin_prefetch(address + 2048 + 64, 1);
}
PX_INLINE void vec_prefetch_far(const uint8_t *address) {
    __builtin_prefetch(address + 8192, 0, 2);
}
PX_INLINE void vec_prefetch_far_store(const uint8_t *address) {
    vec_prefetch_far(address);
}

/* ---- Bytes ---- */

PX_INLINE v8 v8_load(const uint8_t *from) {
    return X86_WHOLE(loadu)((const void *)from);
}
PX_INLINE void v8_store(uint8_t *to, v8 a) {
    X86_WHOLE(storeu)((void *)to, a);
}
PX_INLINE v8 v8_splat(int32_t value) {
    return X86(set1_epi8)((char)value);
}
PX_INLINE v8 v8_and(v8 a, v8 b) {
    return X86_WHOLE(and)(a, b);
}
PX_INLINE v8 v8_or(v8 a, v8 b) {
    return X86_WHOLE(or)(a, b);
}
PX_INLINE v8 v8_xor(v8 a, v8 b) {
    return X86_WHOLE(xor)(a, b);
}
PX_INLINE v8 v8_sub(v8 a, v8 b) {
    return X86(sub_epi8)(a, b);
}
PX_INLINE v8 v8_add_saturate(v8 a, v8 b) {
    return X86(adds_epu8)(a, b);
}
PX_INLINE v8 v8_min(v8 a, v8 b) {
    return X86(min_epu8)(a, b);
}
PX_INLINE v8 v8_max(v8 a, v8 b) {
    return X86(max_epu8)(a, b);
}
PX_INLINE v8 v8_distance(v8 a, v8 b) {
    return v8_sub(v8_max(a, b), v8_min(a, b));
}
PX_INLINE v8 v8_average(v8 a, v8 b) {
    return X86(avg_epu8)(a, b);
}
PX_INLINE v8 v8_above(v8 a, v8 b) {
    return X86(cmpgt_epi8)(v8_xor(a, v8_splat(128)), v8_xor(b, v8_splat(128)));
}
PX_INLINE v8 v8_select(v8 mask, v8 a, v8 b) {
    return X86(blendv_epi8)(b, a, mask);
}

PX_INLINE v8 v8_reverse(v8 a) {
    return x86_swap_lanes(
        X86(shuffle_epi8)(a, X86_LANES(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)));
}

#define V8_SHL(a, count) v8_and(X86(slli_epi16)(a, count), v8_splat(0xff << (count)))
#define V8_INSERT_RIGHT(a, b, count)              \
    v8_or(v8_and(a, v8_splat(0xff00 >> (count))), \
          v8_and(X86(srli_epi16)(b, count), v8_splat(0xff >> (count))))

PX_INLINE vblend vblend_make(int32_t weight) {
    return x86_words(weight * 256 + (-weight & 255));
}

/* ---- Interleaved bytes ---- */

/* In three consecutive lanes of triples, each position holds each component exactly once. */
#define THIRD_MASK(i, rest) ((i) % 3 == (rest) ? -1 : 0)
#define THIRD_GATHER(i, component) ((3 * (i) + (component)) % 16)
#define THIRD_SCATTER(i, component) ((16 * (((component) + 48 - (i)) % 3) + (i)) / 3)

/* a, b and c at the positions that leave 0, 1 and 2 when divided by three. */
PX_INLINE v8 x86_thirds(v8 a, v8 b, v8 c) {
    return v8_select(X86_PATTERN(THIRD_MASK, 2), c, v8_select(X86_PATTERN(THIRD_MASK, 1), b, a));
}

PX_INLINE v8 x86_load_quarters(const uint8_t *from) {
    return X86(shuffle_epi8)(x86_load_lanes(from, 64),
                             X86_LANES(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
}

/* The even bytes of a and b, and the odd ones. */
PX_INLINE void x86_unzip(v8 a, v8 b, v8 parts[2]) {
    const v8 apart = X86_LANES(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15);
    parts[0] = X86(unpacklo_epi64)(X86(shuffle_epi8)(a, apart), X86(shuffle_epi8)(b, apart));
    parts[1] = X86(unpackhi_epi64)(X86(shuffle_epi8)(a, apart), X86(shuffle_epi8)(b, apart));
}

PX_INLINE void v8_load_split(const uint8_t *from, size_t ways, v8 parts[4]) {
    if (ways == 2) {
        x86_unzip(x86_load_lanes(from, 32), x86_load_lanes(from + 16, 32), parts);
    } else if (ways == 3) {
        const v8 a = x86_load_lanes(from, 48), b = x86_load_lanes(from + 16, 48),
                 c = x86_load_lanes(from + 32, 48);
        parts[0] = X86(shuffle_epi8)(x86_thirds(a, c, b), X86_PATTERN(THIRD_GATHER, 0));
        parts[1] = X86(shuffle_epi8)(x86_thirds(b, a, c), X86_PATTERN(THIRD_GATHER, 1));
        parts[2] = X86(shuffle_epi8)(x86_thirds(c, b, a), X86_PATTERN(THIRD_GATHER, 2));
    } else {
        const v8 a = x86_load_quarters(from), b = x86_load_quarters(from + 16);
        const v8 c = x86_load_quarters(from + 32), d = x86_load_quarters(from + 48);
        const vw front = {X86(unpacklo_epi32)(a, b), X86(unpacklo_epi32)(c, d)};
        const vw back = {X86(unpackhi_epi32)(a, b), X86(unpackhi_epi32)(c, d)};
        parts[0] = X86(unpacklo_epi64)(front.lo, front.hi);
        parts[1] = X86(unpackhi_epi64)(front.lo, front.hi);
        parts[2] = X86(unpacklo_epi64)(back.lo, back.hi);
        parts[3] = X86(unpackhi_epi64)(back.lo, back.hi);
    }
}

PX_INLINE void vw_store(void *to, vw a) {
    x86_store_lanes(to, (const v8[]){a.lo, a.hi}, 2);
}
PX_INLINE void v8_store2(uint8_t *to, v8 a, v8 b) {
    vw_store(to, x86_zip(a, b));
}

PX_INLINE void v8_store3(uint8_t *to, v8 a, v8 b, v8 c) {
    a = X86(shuffle_epi8)(a, X86_PATTERN(THIRD_SCATTER, 0));
    b = X86(shuffle_epi8)(b, X86_PATTERN(THIRD_SCATTER, 1));
    c = X86(shuffle_epi8)(c, X86_PATTERN(THIRD_SCATTER, 2));
    x86_store_lanes(to, (const v8[]){x86_thirds(a, b, c), x86_thirds(b, c, a), x86_thirds(c, a, b)},
                    3);
}

/* Each 16-bit lane of a, followed by that of b. */
PX_INLINE vacc x86_zip_words(vw a, vw b) {
    return (vacc){{X86(unpacklo_epi16)(a.lo, b.lo), X86(unpackhi_epi16)(a.lo, b.lo),
                   X86(unpacklo_epi16)(a.hi, b.hi), X86(unpackhi_epi16)(a.hi, b.hi)}};
}

PX_INLINE void v8_store4(uint8_t *to, v8 a, v8 b, v8 c, v8 d) {
    const vacc pixels = x86_zip_words(x86_zip(a, b), x86_zip(c, d));
    x86_store_lanes(to, pixels.part, 4);
}

/* ---- 16-bit lanes ---- */

#define VW_OPERATION(name, operation)                              \
    PX_INLINE vw name(vw a, vw b) {                                \
        return (vw){operation(a.lo, b.lo), operation(a.hi, b.hi)}; \
    }

VW_OPERATION(vw_add, X86(add_epi16))
VW_OPERATION(vw_sub, X86(sub_epi16))
VW_OPERATION(vw_mul, X86(mullo_epi16))
VW_OPERATION(vw_and, v8_and)
VW_OPERATION(vw_or, v8_or)
VW_OPERATION(vw_min_unsigned, X86(min_epu16))
VW_OPERATION(vw_max_unsigned, X86(max_epu16))
VW_OPERATION(vw_sub_saturate_unsigned, X86(subs_epu16))
VW_OPERATION(vw_min, X86(min_epi16))
VW_OPERATION(vw_max, X86(max_epi16))
VW_OPERATION(vw_add_saturate, X86(adds_epi16))
VW_OPERATION(vw_mul_q15, X86(mulhrs_epi16))
/* Unsigned byte pairs of a by signed byte pairs of b; the sum saturates. */
VW_OPERATION(x86_dot_pairs, X86(maddubs_epi16))

PX_INLINE vw vw_splat(int32_t value) {
    return (vw){x86_words(value), x86_words(value)};
}
PX_INLINE vw vw_mla(vw sum, vw a, vw b) {
    return vw_add(sum, vw_mul(a, b));
}
PX_INLINE vw vw_abs(vw a) {
    return (vw){X86(abs_epi16)(a.lo), X86(abs_epi16)(a.hi)};
}
PX_INLINE vw vw_distance(vw a, vw b) {
    return vw_abs(vw_sub(a, b));
}
PX_INLINE vw vw_sar(vw a, int32_t count) {
    return (vw){X86(srai_epi16)(a.lo, count), X86(srai_epi16)(a.hi, count)};
}
PX_INLINE vw x86_shl(vw a, int32_t count) {
    return (vw){X86(slli_epi16)(a.lo, count), X86(slli_epi16)(a.hi, count)};
}
PX_INLINE vw x86_shr(vw a, int32_t count) {
    return (vw){X86(srli_epi16)(a.lo, count), X86(srli_epi16)(a.hi, count)};
}
#define VW_SHL(a, count) x86_shl(a, count)
#define VW_SHR(a, count) x86_shr(a, count)

PX_INLINE vw vw_load(const void *from) {
    const uint8_t *bytes = from;
    return (vw){x86_load_lanes(bytes, 32), x86_load_lanes(bytes + 16, 32)};
}
PX_INLINE vw vw_load_flat(const void *from) {
    const uint8_t *bytes = from;
    return (vw){v8_load(bytes), v8_load(bytes + VEC_BYTES)};
}
PX_INLINE void vw_store_flat(void *to, vw a) {
    uint8_t *bytes = to;
    v8_store(bytes, a.lo);
    v8_store(bytes + VEC_BYTES, a.hi);
}

PX_INLINE vwindow vwindow_make(vw a, vw next) {
    return (vwindow){{a.lo, a.hi, x86_following_lanes(a.lo, next.lo)}};
}
#define VW_AT(window, offset)                                                 \
    ((vw){X86(alignr_epi8)((window).part[1], (window).part[0], 2 * (offset)), \
          X86(alignr_epi8)((window).part[2], (window).part[1], 2 * (offset))})

/* ---- Widening ---- */

PX_INLINE vfactor vfactor_make(int32_t value) {
    return x86_words(value);
}
PX_INLINE vfactors vfactors_make(int32_t first, int32_t second) {
    return x86_words(first + second * 256);
}

PX_INLINE vw vw_widen(v8 a) {
    return x86_zip(a, x86_zero());
}
#define VW_WIDEN_SHL(a, count) x86_shl(vw_widen(a), count)

PX_INLINE vw vw_dot_bytes(v8 a, v8 b, vfactors factors) {
    return x86_dot_pairs(x86_zip(a, b), (vw){factors, factors});
}
PX_INLINE vw vw_add_dot_bytes(vw sum, v8 a, v8 b, vfactors factors) {
    return vw_add(sum, vw_dot_bytes(a, b, factors));
}
PX_INLINE vw vw_add_bytes(v8 a, v8 b) {
    return vw_dot_bytes(a, b, vfactors_make(1, 1));
}
PX_INLINE vw vw_sub_bytes(v8 a, v8 b) {
    return vw_dot_bytes(a, b, vfactors_make(1, -1));
}
PX_INLINE vw vw_mul_bytes(v8 a, vfactor factor) {
    return vw_mul(vw_widen(a), (vw){factor, factor});
}
PX_INLINE vw vw_mla_bytes(vw sum, v8 a, vfactor factor) {
    return vw_add(sum, vw_mul_bytes(a, factor));
}

PX_INLINE vw vw_add_multiple(vw sum, v8 a, int32_t factor) {
    return vw_add_dot_bytes(sum, a, a, vfactors_make(factor, 0));
}

/* The reverse of taking the even bytes as `lo` and the odd ones as `hi`, after narrowing. */
PX_INLINE v8 x86_rejoin(v8 apart) {
    return X86(shuffle_epi8)(apart,
                             X86_LANES(0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15));
}

/* For 16-bit lanes in memory order, which hold the even pixels or the odd ones. */
PX_INLINE v8 x86_add(v8 a, v8 b) {
    return X86(add_epi16)(a, b);
}
/* The lanes of `a` from `count` on, and then those of `next`. */
#define X86_WORDS_FROM(a, next, count) \
    X86(alignr_epi8)(x86_following_lanes(a, next), a, 2 * (count))
PX_INLINE v8 x86_high_bytes(v8 even, v8 odd) {
    return v8_select(x86_words(0xff00), odd, X86(srli_epi16)(even, 8));
}

PX_INLINE vw vw_cell_sums(const uint8_t *top, const uint8_t *bottom) {
    const vw ones = vw_splat(0x0101);
    return vw_add(x86_dot_pairs(vw_load_flat(top), ones),
                  x86_dot_pairs(vw_load_flat(bottom), ones));
}

/* ---- Narrowing ---- */

PX_INLINE v8 v8_narrow(vw a) {
    return X86(packus_epi16)(a.lo, a.hi);
}
#define V8_NARROW_ROUND(a, count) v8_narrow(vw_mul_q15(a, vw_splat(1 << (15 - (count)))))
PX_INLINE v8 v8_narrow_sum_high(vw a, vw b) {
    return v8_narrow(x86_shr(vw_add(a, b), 8));
}
PX_INLINE v8 v8_narrow_round_high(vw a) {
    return v8_narrow_sum_high(a, vw_splat(128));
}

PX_INLINE v8 v8_blend(v8 a, v8 b, vblend blend) {
    /* a and a share of b - a, which fits a signed byte. */
    const vw share = vw_mul_q15(x86_dot_pairs(x86_zip(a, b), (vw){blend, blend}), vw_splat(128));
    return X86(add_epi8)(a, X86(packs_epi16)(share.lo, share.hi));
}

/* ---- 32-bit sums ---- */

PX_INLINE vweights vweights_load(const int16_t *pair) {
    int32_t both = 0;
    memcpy(&both, pair, sizeof both);
    return X86(set1_epi32)(both);
}
PX_INLINE vweights vweights_make(int32_t first, int32_t second) {
    return X86(unpacklo_epi16)(x86_words(first), x86_words(second));
}
PX_INLINE vacc vacc_splat(int32_t value) {
    const v8 lanes = X86(set1_epi32)(value);
    return (vacc){{lanes, lanes, lanes, lanes}};
}

PX_INLINE v8 x86_add_dot(v8 sum, v8 pairs, vweights weights) {
    return X86(add_epi32)(sum, X86(madd_epi16)(pairs, weights));
}
PX_INLINE vacc x86_add_dots(vacc sum, vacc pairs, vweights weights) {
    return (vacc){{x86_add_dot(sum.part[0], pairs.part[0], weights),
                   x86_add_dot(sum.part[1], pairs.part[1], weights),
                   x86_add_dot(sum.part[2], pairs.part[2], weights),
                   x86_add_dot(sum.part[3], pairs.part[3], weights)}};
}
PX_INLINE vacc vacc_add_dot(vacc sum, vw a, vw b, vweights weights) {
    return x86_add_dots(sum, x86_zip_words(a, b), weights);
}
PX_INLINE vacc vacc_add_dot_bytes(vacc sum, v8 a, v8 b, vweights weights) {
    const vw pairs = x86_zip(a, b);
    const vw front = vw_widen(pairs.lo), back = vw_widen(pairs.hi);
    return x86_add_dots(sum, (vacc){{front.lo, front.hi, back.lo, back.hi}}, weights);
}
PX_INLINE vw vw_narrow_sums(vacc sum, int32_t count) {
    return (vw){
        X86(packs_epi32)(X86(srai_epi32)(sum.part[0], count), X86(srai_epi32)(sum.part[1], count)),
        X86(packs_epi32)(X86(srai_epi32)(sum.part[2], count), X86(srai_epi32)(sum.part[3], count))};
}
