/* What x86.h needs of a 256-bit register; sse.h documents it. */
#pragma once

#include <immintrin.h>

#include "base/maths.h"

#define VEC_BYTES ((size_t)32)
#define VEC_BACKEND PXL_BACKEND_AVX2
#define VEC_NAME(name) name##_avx2

typedef __m256i v8;

#define X86(name) _mm256_##name
#define X86_WHOLE(name) _mm256_##name##_si256
#define X86_LANES(...) _mm256_setr_epi8(__VA_ARGS__, __VA_ARGS__)

PX_INLINE v8 x86_load_lanes(const uint8_t *from, ptrdiff_t apart) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128((const void *)from)),
                                   _mm_loadu_si128((const void *)(from + apart)), 1);
}

PX_INLINE v8 x86_load_widened(const uint8_t *from) {
    return _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)from));
}

/* Two broadcasts and a shuffle within lanes cost less than a permutation across them. */
PX_INLINE v8 x86_load_dealt(const uint8_t *from) {
    const v8 front = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)from));
    const v8 back = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(from + 16)));
    return _mm256_castpd_si256(
        _mm256_shuffle_pd(_mm256_castsi256_pd(front), _mm256_castsi256_pd(back), 0xc));
}

PX_INLINE void x86_store_lanes(uint8_t *to, const v8 *parts, size_t count) {
    const v8 last_seconds = _mm256_permute2x128_si256(parts[count - 2], parts[count - 1], 0x31);
    _mm256_storeu_si256((void *)to, _mm256_permute2x128_si256(parts[0], parts[1], 0x20));
    if (count == 3) {
        _mm256_storeu_si256((void *)(to + 32), _mm256_blend_epi32(parts[2], parts[0], 0xf0));
    } else if (count == 4) {
        _mm256_storeu_si256((void *)(to + 32), _mm256_permute2x128_si256(parts[2], parts[3], 0x20));
        _mm256_storeu_si256((void *)(to + 64), _mm256_permute2x128_si256(parts[0], parts[1], 0x31));
    }
    _mm256_storeu_si256((void *)(to + 32 * (count - 1)), last_seconds);
}

PX_INLINE v8 x86_following_lanes(v8 a, v8 next) {
    return _mm256_permute2x128_si256(a, next, 0x21);
}

PX_INLINE v8 x86_swap_lanes(v8 a) {
    return _mm256_permute2x128_si256(a, a, 1);
}
PX_INLINE v8 v8_from_flat(v8 a) {
    return _mm256_permute4x64_epi64(a, 0xd8);
}
