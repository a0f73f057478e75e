#include "graph/node.h"
#include "vec/vec.h"

/* Zipping row i with row i + 8, four times over, transposes 16x16 bytes in each lane. */
PX_INLINE void zip_halves(const v8 from[16], v8 to[16]) {
    PX_UNROLL
    for (size_t i = 0; i < 8; i++) {
        const vw zipped = x86_zip(from[i], from[i + 8]);
        to[2 * i] = zipped.lo;
        to[2 * i + 1] = zipped.hi;
    }
}

static void transpose_rows(const PxRows *rows) {
    const ptrdiff_t stride = rows->column_stride;
    uint8_t *const *out = rows->out;
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        const uint8_t *in = rows->in[0] + (ptrdiff_t)x * stride;
        v8 tile[16], other[16];
        PX_UNROLL
        for (ptrdiff_t i = 0; i < 16; i++)
            tile[i] = x86_load_lanes(in + i * stride, 16 * stride);
        zip_halves(tile, other);
        zip_halves(other, tile);
        zip_halves(tile, other);
        zip_halves(other, tile);
        PX_UNROLL
        for (size_t i = 0; i < 16; i++)
            v8_store(out[i] + x, tile[i]);
    }
}
PX_VEC_VARIANT(transpose, transpose_rows, VEC_BYTES);
