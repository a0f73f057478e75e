/* Operations that move bytes and packed pixels about, beyond those of vec.h. They work within
 * each 16-byte part of a register, of which AVX2 has two. */
#pragma once

#include "vec/vec.h"

#define VEC_PARTS (VEC_BYTES / 16)

#if defined(PX_VEC_NEON)

/* 16 bytes for each part; a second part's lie `apart` bytes further on. */
PX_INLINE v8 v8_load_parts(const uint8_t *from, ptrdiff_t apart) {
    (void)apart;
    return v8_load(from);
}
/* The first 12 bytes of each part, one part after the other. */
PX_INLINE void v8_store_twelves(uint8_t *to, v8 a) {
    vst1_u8(to, vget_low_u8(a));
    vst1_u8(to + 4, vext_u8(vget_low_u8(a), vget_high_u8(a), 4));
}

/* The bytes of `a` that the mask names by 0 to 15, and zero where it is 128 or more. */
PX_INLINE v8 v8_shuffle(v8 a, v8 mask) {
#if defined(__aarch64__)
    return vqtbl1q_u8(a, mask);
#else
    const uint8x8x2_t table = {{vget_low_u8(a), vget_high_u8(a)}};
    return vcombine_u8(vtbl2_u8(table, vget_low_u8(mask)), vtbl2_u8(table, vget_high_u8(mask)));
#endif
}
/* For indices into a longer stretch: the mask that takes those from `first` to first + 15. */
PX_INLINE v8 v8_mask_from(v8 indices, int32_t first) {
    return v8_sub(indices, v8_splat(first));
}

#define NEON_REORDER(operation, bits, lanes, a, b, both)                                       \
    do {                                                                                       \
        const uint##bits##x##lanes##x2_t result =                                              \
            operation##_u##bits(vreinterpretq_u##bits##_u8(a), vreinterpretq_u##bits##_u8(b)); \
        (both)[0] = vreinterpretq_u8_u##bits(result.val[0]);                                   \
        (both)[1] = vreinterpretq_u8_u##bits(result.val[1]);                                   \
    } while (0)

/* Each pixel of a, followed by that of b. Pixels have a constant 2 or 4 bytes. */
PX_INLINE void v8_zip(v8 a, v8 b, size_t size, v8 both[2]) {
    if (size == 2)
        NEON_REORDER(vzipq, 16, 8, a, b, both);
    else
        NEON_REORDER(vzipq, 32, 4, a, b, both);
}

/* The even pixels of a and b, and the odd ones, for a constant 1, 2 or 4 bytes a pixel. After one
 * round v8_from_flat gives memory order, and after two v8_from_unzipped_twice. */
PX_INLINE void v8_unzip(v8 a, v8 b, size_t size, v8 both[2]) {
    if (size == 1) {
        const uint8x16x2_t result = vuzpq_u8(a, b);
        both[0] = result.val[0], both[1] = result.val[1];
    } else if (size == 2) {
        NEON_REORDER(vuzpq, 16, 8, a, b, both);
    } else {
        NEON_REORDER(vuzpq, 32, 4, a, b, both);
    }
}
PX_INLINE v8 v8_from_unzipped_twice(v8 a) {
    return a;
}

/* (a + b + c + d + 2) >> 2 */
PX_INLINE v8 v8_average4(v8 a, v8 b, v8 c, v8 d) {
    const vw sum = vw_add(vw_add_bytes(a, b), vw_add_bytes(c, d));
    return V8_NARROW_ROUND(sum, 2);
}

#else

PX_INLINE v8 v8_load_parts(const uint8_t *from, ptrdiff_t apart) {
    return x86_load_lanes(from, apart);
}
PX_INLINE v8 v8_shuffle(v8 a, v8 mask) {
    return X86(shuffle_epi8)(a, mask);
}
PX_INLINE v8 v8_mask_from(v8 indices, int32_t first) {
    return v8_add_saturate(v8_sub(indices, v8_splat(first)), v8_splat(0x70));
}

PX_INLINE void v8_zip(v8 a, v8 b, size_t size, v8 both[2]) {
    both[0] = size == 2 ? X86(unpacklo_epi16)(a, b) : X86(unpacklo_epi32)(a, b);
    both[1] = size == 2 ? X86(unpackhi_epi16)(a, b) : X86(unpackhi_epi32)(a, b);
}

#define EVEN_THEN_ODD(i, size) (char)((i) % 8 / (size)*2 * (size) + (i) / 8 * (size) + (i) % (size))

PX_INLINE void v8_unzip(v8 a, v8 b, size_t size, v8 both[2]) {
    const v8 apart = X86_PATTERN(EVEN_THEN_ODD, size);
    both[0] = X86(unpacklo_epi64)(v8_shuffle(a, apart), v8_shuffle(b, apart));
    both[1] = X86(unpackhi_epi64)(v8_shuffle(a, apart), v8_shuffle(b, apart));
}

#if defined(PX_VEC_AVX2)
PX_INLINE v8 v8_from_unzipped_twice(v8 a) {
    return _mm256_permutevar8x32_epi32(a, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}
PX_INLINE void v8_store_twelves(uint8_t *to, v8 a) {
    a = _mm256_permutevar8x32_epi32(a, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
    _mm_storeu_si128((void *)to, _mm256_castsi256_si128(a));
    _mm_storel_epi64((void *)(to + 16), _mm256_extracti128_si256(a, 1));
}
#else
PX_INLINE v8 v8_from_unzipped_twice(v8 a) {
    return a;
}
PX_INLINE void v8_store_twelves(uint8_t *to, v8 a) {
    _mm_storel_epi64((void *)to, a);
    _mm_storel_epi64((void *)(to + 4), _mm_srli_si128(a, 4));
}
#endif

/* The average of averages is one too high where either was rounded up and it is rounded again. */
PX_INLINE v8 v8_average4(v8 a, v8 b, v8 c, v8 d) {
    const v8 front = v8_average(a, b), back = v8_average(c, d);
    const v8 rounded = v8_and(v8_or(v8_xor(a, b), v8_xor(c, d)), v8_xor(front, back));
    return v8_sub(v8_average(front, back), v8_and(rounded, v8_splat(1)));
}

#endif
