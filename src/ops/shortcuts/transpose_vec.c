/* Transposes whole pixels of 2, 3 or 4 bytes, in square tiles with 16 bytes to a row. */
#include "graph/node.h"
#include "vec/shuffles.h"

enum { BLOCK = 16, AHEAD = 64 };

/* Between four pixels of three bytes and four of four. The last of a call's columns are loaded
 * from four bytes earlier, to stay within them. */
static const uint8_t WIDEN[] = {0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0};
static const uint8_t WIDEN_LAST[] = {4, 5, 6, 0, 7, 8, 9, 0, 10, 11, 12, 0, 13, 14, 15, 0};
static const uint8_t NARROW[] = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0};

/* Zipping row i with row i + side / 2, once for each halving of the side, transposes a tile. */
PX_INLINE void zip_halves(v8 *tile, size_t side) {
    v8 zipped[8];
    PX_UNROLL
    for (size_t i = 0; i < side / 2; i++)
        v8_zip(tile[i], tile[i + side / 2], 16 / side, &zipped[2 * i]);
    PX_UNROLL
    for (size_t i = 0; i < side; i++)
        tile[i] = zipped[i];
}

/* A tile for each part of a register, from consecutive source rows. */
PX_INLINE void transpose_tiles(const uint8_t *in, ptrdiff_t stride, uint8_t *const *out, size_t at,
                               size_t size, v8 widen) {
    const size_t side = size == 2 ? 8 : 4;
    v8 tile[8];
    PX_UNROLL
    for (size_t i = 0; i < side; i++) {
        tile[i] = v8_load_parts(in + (ptrdiff_t)i * stride, (ptrdiff_t)side * stride);
        if (size == 3)
            tile[i] = v8_shuffle(tile[i], widen);
    }
    zip_halves(tile, side);
    zip_halves(tile, side);
    if (side == 8)
        zip_halves(tile, side);
    PX_UNROLL
    for (size_t i = 0; i < side; i++) {
        if (size == 3)
            v8_store_twelves(out[i] + at, v8_shuffle(tile[i], v8_load_parts(NARROW, 0)));
        else
            v8_store(out[i] + at, tile[i]);
    }
}

PX_INLINE void transpose_as(const PxRows *rows, size_t size) {
    const size_t side = size == 2 ? 8 : 4;
    const ptrdiff_t stride = rows->column_stride;
    const uint8_t *in = rows->in[0];
    for (size_t block = 0, count = rows->count; block < count; block += BLOCK) {
#if !defined(__arm__) /* a Cortex-A9 uses whole lines as it goes, and has few loads in flight */
        /* No processor foresees a walk down the columns, so each row's next line is asked for. */
        for (size_t x = block; x < block + BLOCK; x++)
            __builtin_prefetch(in + (ptrdiff_t)x * stride + AHEAD, 0, 2);
        for (size_t y = 0; size > 2 && y < PX_MAX_GROUP; y++)
            __builtin_prefetch(rows->out[y] + block * size + 256, 1);
#endif
        for (size_t column = 0; column < PX_MAX_GROUP; column += side) {
            const bool last = size == 3 && column + side == PX_MAX_GROUP;
            const v8 widen = v8_load_parts(last ? WIDEN_LAST : WIDEN, 0);
            const uint8_t *from = in + column * size - (last ? 4 : 0);
            for (size_t x = block; x < block + BLOCK; x += side * VEC_PARTS)
                transpose_tiles(from + (ptrdiff_t)x * stride, stride, rows->out + column, x * size,
                                size, widen);
        }
    }
}

static void transpose_rows(const PxRows *rows) {
    const uint32_t bits = rows->node->in[0].bits;
    if (bits == 16)
        transpose_as(rows, 2);
    else if (bits == 24)
        transpose_as(rows, 3);
    else
        transpose_as(rows, 4);
}
PX_VEC_VARIANT(transpose_pixels, transpose_rows, BLOCK);
