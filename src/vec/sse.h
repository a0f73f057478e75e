/* What x86.h needs of a 128-bit register. */
#pragma once

#include <smmintrin.h>

#include "base/maths.h"

#define VEC_BYTES ((size_t)16)
#define VEC_BACKEND PXL_BACKEND_SSE
#define VEC_NAME(name) name##_sse

typedef __m128i v8;

/* An intrinsic at this width, by the end of its name; and one that ends in the register's size. */
#define X86(name) _mm_##name
#define X86_WHOLE(name) _mm_##name##_si128
/* The same 16 bytes in each 128-bit lane. */
#define X86_LANES(...) _mm_setr_epi8(__VA_ARGS__)

/* 16 bytes for each lane; a second lane's lie `apart` bytes further on. */
PX_INLINE v8 x86_load_lanes(const uint8_t *from, ptrdiff_t apart) {
    (void)apart;
    return _mm_loadu_si128((const void *)from);
}

/* VEC_BYTES / 2 bytes as 16-bit lanes, in memory order. */
PX_INLINE v8 x86_load_widened(const uint8_t *from) {
    return _mm_cvtepu8_epi16(_mm_loadl_epi64((const void *)from));
}

/* VEC_BYTES bytes, dealt to the lanes eight at a time: zipping then gives memory order. */
PX_INLINE v8 x86_load_dealt(const uint8_t *from) {
    return _mm_loadu_si128((const void *)from);
}

/* The first lane of each register in turn, then the second. */
PX_INLINE void x86_store_lanes(uint8_t *to, const v8 *parts, size_t count) {
    _mm_storeu_si128((void *)to, parts[0]);
    _mm_storeu_si128((void *)(to + 16), parts[1]);
    if (count > 2)
        _mm_storeu_si128((void *)(to + 32), parts[2]);
    if (count > 3)
        _mm_storeu_si128((void *)(to + 48), parts[3]);
}

/* For each lane of `a`, the one after it. */
PX_INLINE v8 x86_following_lanes(v8 a, v8 next) {
    (void)a;
    return next;
}

PX_INLINE v8 x86_swap_lanes(v8 a) {
    return a;
}
PX_INLINE v8 v8_from_flat(v8 a) {
    return a;
}
