#include "base/copy_past_cache.h"

#include <string.h>

#ifdef PX_HAVE_X86
#include <emmintrin.h> /* SSE2, which every x86-64 has */
#endif

void px_copy_past_cache(uint8_t *to, const uint8_t *from, size_t bytes) {
    size_t done = 0;
#ifdef PX_HAVE_X86
    if (bytes >= PX_LEAST_BYTES_PAST_CACHE) {
        enum { CACHE_LINE = 64 };
        done = -(uintptr_t)to % CACHE_LINE;
        memcpy(to, from, done);
        for (; done + sizeof(__m128i) <= bytes; done += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(to + done),
                             _mm_loadu_si128((const __m128i *)(from + done)));
        _mm_sfence();
    }
#endif
    memcpy(to + done, from + done, bytes - done);
}
