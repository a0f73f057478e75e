/* A block's row is 128 bits, so there is no AVX2 version. */
#include <immintrin.h>

#include "base/maths.h"
#include "io/jpeg/blocks.h"

#ifdef PX_VEC_SSE
/* Three such shuffles of a block transpose it. */
PX_INLINE void interleave_halves(const __m128i *from, __m128i *to) {
    PX_UNROLL
    for (size_t y = 0; y < PX_BLOCK_ROWS / 2; y++) {
        to[2 * y] = _mm_unpacklo_epi16(from[y], from[y + PX_BLOCK_ROWS / 2]);
        to[2 * y + 1] = _mm_unpackhi_epi16(from[y], from[y + PX_BLOCK_ROWS / 2]);
    }
}

uint32_t px_move_blocks_sse(const PxBlockRow *row) {
    const __m128i signs[2] = {_mm_loadu_si128((const void *)row->signs[0]),
                              _mm_loadu_si128((const void *)row->signs[1])};
    __m128i magnitudes = _mm_setzero_si128();
    for (size_t block = 0; block < row->count; block++) {
        const int16_t *from = row->from + (ptrdiff_t)block * row->step;
        int16_t *to = row->to + block * PX_BLOCK_VALUES;
        __m128i rows[PX_BLOCK_ROWS], once[PX_BLOCK_ROWS], twice[PX_BLOCK_ROWS];
        PX_UNROLL
        for (size_t y = 0; y < PX_BLOCK_ROWS; y++) {
            rows[y] = _mm_loadu_si128((const void *)(from + y * PX_BLOCK_ROWS));
            magnitudes = _mm_or_si128(magnitudes, _mm_abs_epi16(rows[y]));
        }
        if (row->transposes) {
            interleave_halves(rows, once);
            interleave_halves(once, twice);
            interleave_halves(twice, rows);
        }
        PX_UNROLL
        for (size_t y = 0; y < PX_BLOCK_ROWS; y++)
            _mm_storeu_si128((void *)(to + y * PX_BLOCK_ROWS),
                             _mm_sign_epi16(rows[y], signs[y % 2]));
    }
    uint64_t lanes = (uint64_t)(_mm_cvtsi128_si64(magnitudes) | _mm_extract_epi64(magnitudes, 1));
    lanes |= lanes >> 32;
    return (uint16_t)(lanes | lanes >> 16);
}
#endif
