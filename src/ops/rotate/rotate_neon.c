#include "graph/node.h"
#include "vec/vec.h"

/* Eight rows of 16 columns: half the registers of armv7. */
enum { BLOCK = 8 };

/* Exchanges pieces of `size` bytes between rows that are `size` apart. */
PX_INLINE void exchange(v8 *a, v8 *b, size_t size) {
    if (size == 1) {
        const uint8x16x2_t both = vtrnq_u8(*a, *b);
        *a = both.val[0], *b = both.val[1];
    } else if (size == 2) {
        const uint16x8x2_t both = vtrnq_u16(vreinterpretq_u16_u8(*a), vreinterpretq_u16_u8(*b));
        *a = vreinterpretq_u8_u16(both.val[0]), *b = vreinterpretq_u8_u16(both.val[1]);
    } else {
        const uint32x4x2_t both = vtrnq_u32(vreinterpretq_u32_u8(*a), vreinterpretq_u32_u8(*b));
        *a = vreinterpretq_u8_u32(both.val[0]), *b = vreinterpretq_u8_u32(both.val[1]);
    }
}

PX_INLINE void exchange_all(v8 tile[BLOCK], size_t size) {
    PX_UNROLL
    for (size_t i = 0; i < BLOCK; i++)
        if ((i & size) == 0)
            exchange(&tile[i], &tile[i + size], size);
}

static void transpose_rows(const PxRows *rows) {
    const ptrdiff_t stride = rows->column_stride;
    uint8_t *const *out = rows->out;
    for (size_t x = 0, count = rows->count; x < count; x += BLOCK) {
        const uint8_t *in = rows->in[0] + (ptrdiff_t)x * stride;
        v8 tile[BLOCK];
        PX_UNROLL
        for (ptrdiff_t i = 0; i < BLOCK; i++)
            tile[i] = v8_load(in + i * stride);
        exchange_all(tile, 1);
        exchange_all(tile, 2);
        exchange_all(tile, 4);
        PX_UNROLL
        for (size_t i = 0; i < BLOCK; i++) {
            vst1_u8(out[i] + x, vget_low_u8(tile[i]));
            vst1_u8(out[i + 8] + x, vget_high_u8(tile[i]));
        }
    }
}
PX_VEC_VARIANT(transpose, transpose_rows, BLOCK);
