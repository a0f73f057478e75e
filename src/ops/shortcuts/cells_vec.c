/* Kernels that average rows, and then deal out the pixels of cells that are 2 or 4 wide. */
#include "graph/node.h"
#include "ops/shortcuts/kernels.h"
#include "vec/shuffles.h"

PX_INLINE v8 next_mean(const uint8_t *in[4], size_t taps) {
    const v8 a = v8_next(&in[0]), b = v8_next(&in[1]);
    if (taps == 2)
        return v8_average(a, b);
    const v8 c = v8_next(&in[2]);
    return v8_average4(a, b, c, v8_next(&in[3]));
}

/* The even and the odd pixels of the next two registers. */
PX_INLINE void next_pairs(const uint8_t *in[4], size_t taps, size_t size, v8 parts[2]) {
#if defined(__arm__)
    PX_UNROLL
    for (size_t i = 0; i < taps; i++)
        vec_prefetch(in[i]);
#endif
    const v8 front = next_mean(in, taps);
    v8_unzip(front, next_mean(in, taps), size, parts);
}

/* Each pixel of the cells in the next four registers. */
PX_INLINE void next_fours(const uint8_t *in[4], size_t taps, size_t size, v8 parts[4]) {
    v8 front[2], back[2], even[2], odd[2];
    next_pairs(in, taps, size, front);
    next_pairs(in, taps, size, back);
    v8_unzip(front[0], back[0], size, even);
    v8_unzip(front[1], back[1], size, odd);
    parts[0] = even[0], parts[1] = odd[0], parts[2] = even[1], parts[3] = odd[1];
}

/* The mean of each of the next cells, which are four wide. */
PX_INLINE v8 next_wide_cells(const uint8_t *in[4], size_t taps, size_t size) {
    v8 parts[4];
#if !defined(PX_VEC_NEON)
    if (size == 1) { /* neighbouring bytes can be added where they lie */
        const v8 weights = X86(set1_epi32)(taps == 4 ? 0x01010101 : 0x00020200);
        PX_UNROLL
        for (size_t i = 0; i < 4; i++)
            parts[i] =
                X86(madd_epi16)(X86(maddubs_epi16)(next_mean(in, taps), weights), x86_words(1));
        const vw sums = {X86(packs_epi32)(parts[0], parts[1]),
                         X86(packs_epi32)(parts[2], parts[3])};
        return V8_NARROW_ROUND(sums, 2);
    }
#endif
    next_fours(in, taps, size, parts);
    return taps == 2 ? v8_average(parts[1], parts[2])
                     : v8_average4(parts[0], parts[1], parts[2], parts[3]);
}

/* A last block overlaps the one before: staging its rows would double the time of a narrow plane.
 */
PX_INLINE void box_as(const PxRows *rows, size_t cell, size_t taps, size_t size) {
    const uint8_t *in[4] = {rows->in[0], rows->in[1], rows->in[taps - 2], rows->in[taps - 1]};
    uint8_t *out = rows->out[0];
    for (size_t left = rows->count;;) {
        do {
            v8 parts[2];
            if (cell == 2)
                next_pairs(in, taps, size, parts);
            v8_put(&out, cell == 2 ? v8_from_flat(v8_average(parts[0], parts[1]))
                                   : v8_from_unzipped_twice(next_wide_cells(in, taps, size)));
        } while ((left -= VEC_BYTES) >= VEC_BYTES);
        if (left == 0)
            return;
        out -= VEC_BYTES - left;
        PX_UNROLL
        for (size_t i = 0; i < taps; i++)
            in[i] -= cell * (VEC_BYTES - left);
        left = VEC_BYTES;
    }
}

PX_INLINE void box_of(const PxRows *rows, size_t size) {
    const PxPort *port = &rows->node->in[0];
    if (port->bits == 16)
        box_as(rows, 2, 2, size);
    else if (port->taps == 2)
        box_as(rows, 4, 2, size);
    else
        box_as(rows, 4, 4, size);
}

static void box_row(const PxRows *rows) {
    const int32_t size = rows->node->shape[PX_BOX_PIXEL_BYTES];
    if (size == 1)
        box_of(rows, 1);
    else if (size == 2)
        box_of(rows, 2);
    else
        box_of(rows, 4);
}
PX_VEC_VARIANT(box, box_row, 1);

PX_INLINE void chroma_as(const PxRows *rows, size_t byte) {
    const uint8_t *in[4] = {rows->in[0], rows->in[1]};
    uint8_t *first = rows->out[0];
    const uint8_t *end = first + rows->count;
    v8 parts[4];
    if (rows->node->output_count == 1) {
        while (first != end) {
            next_pairs(in, 2, 1, parts);
            v8_put(&first, v8_from_flat(parts[byte]));
        }
        return;
    }
    for (uint8_t *second = rows->out[1]; first != end;) {
        next_fours(in, 2, 1, parts);
        v8_put(&first, v8_from_unzipped_twice(parts[byte]));
        v8_put(&second, v8_from_unzipped_twice(parts[byte + 2]));
    }
}

static void chroma_row(const PxRows *rows) {
    if (rows->node->shape[PX_CHROMA_BYTE])
        chroma_as(rows, 1);
    else
        chroma_as(rows, 0);
}
PX_VEC_VARIANT(packed_chroma, chroma_row, VEC_BYTES);

static void chroma_pairs_row(const PxRows *rows) {
    const uint8_t *const in[4] = {rows->in[0], rows->in[1], rows->in[2], rows->in[3]};
    uint8_t *out = rows->out[0];
    for (size_t x = 0, end = 2 * rows->count; x < end; x += 2 * VEC_BYTES) {
        vw means[2];
        PX_UNROLL
        for (size_t i = 0; i < 2; i++) {
            const vw sums = vw_cell_sums(in[2 * i] + x, in[2 * i + 1] + x);
            means[i] = vw_add(sums, vw_splat(2));
        }
        vw_store_flat(out + x,
                      vw_or(VW_SHR(means[0], 2), vw_and(VW_SHL(means[1], 6), vw_splat(0xff00))));
    }
}
PX_VEC_VARIANT(average_chroma_pairs, chroma_pairs_row, VEC_BYTES);
