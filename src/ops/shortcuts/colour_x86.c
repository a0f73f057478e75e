/* Each pixel becomes blue, green, red and green again, so that one multiply-add of byte pairs
 * weighs it, or takes green from the others. */
#include "ops/format/colour_kernels.h"
#include "ops/shortcuts/kernels.h"
#include "vec/shuffles.h"

#define IN_ORDER(i, size) (char)((i) / 4 * (size) + (size_t)((i) % 2 ? 1 : 2 - (i) % 4))
/* Pixels 0 and 2, then 1 and 3: the halves of a lane add up to two cells. */
#define BY_CELLS(i, size) IN_ORDER((i) % 4 + (i) / 4 % 2 * 8 + (i) / 8 * 4, size)

/* Register `index` of a block, with four pixels in each lane. A load of three-byte pixels has four
 * bytes to spare, which lie before them in the last register, to stay within the block. */
PX_INLINE v8 load_pixels(const uint8_t *block, size_t index, size_t count, size_t size, v8 order) {
    const uint8_t *from = block + index * VEC_BYTES / 4 * size;
    if (size == 4)
        return v8_shuffle(v8_load(from), order);
    if (index + 1 < count)
        return v8_shuffle(v8_load_parts(from, 12), order);
    return v8_shuffle(v8_load_parts(from - 4, 12), v8_add_saturate(order, v8_splat(4)));
}

/* Green's weight is shared out so that each pair's is at most 128, and no sum saturates. */
PX_INLINE void luma_as(const PxRows *rows, size_t size) {
    const int32_t *k = rows->node->value;
    const int32_t with_blue = PX_MIN(128 - k[PX_B], k[PX_G]);
    const v8 weights =
        X86(set1_epi32)(k[PX_B] | with_blue << 8 | k[PX_R] << 16 | (k[PX_G] - with_blue) << 24);
    const v8 order = X86_PATTERN(IN_ORDER, size);
    const vw bias = vw_splat(k[PX_LUMA_BIAS]);
    const uint8_t *in = rows->in[0];
    for (uint8_t *out = rows->out[0], *end = out + rows->count; out != end;
         in += size * VEC_BYTES) {
        v8 halves[4];
        PX_UNROLL
        for (size_t i = 0; i < 4; i++)
            halves[i] = X86(maddubs_epi16)(load_pixels(in, i, 4, size, order), weights);
        const vw sums = {X86(hadd_epi16)(halves[0], halves[1]),
                         X86(hadd_epi16)(halves[2], halves[3])};
        v8_put(&out, v8_from_unzipped_twice(v8_narrow_sum_high(sums, bias)));
    }
}

static void luma_row(const PxRows *rows) {
    if (rows->node->shape[PX_RGB_PIXEL_BYTES] == 4)
        luma_as(rows, 4);
    else
        luma_as(rows, 3);
}
PX_VEC_VARIANT(packed_rgb_to_luma, luma_row, VEC_BYTES);

/* A cell has 1, 2 or 4 pixels: one, two side by side, or two such rows. */
typedef struct Cells {
    const uint8_t *top, *bottom;
    size_t pixel_bytes, pixels;
} Cells;

/* Blue and red less green, for a register of pixels, summed over the rows. */
PX_INLINE v8 differences(Cells from, size_t index) {
    const size_t size = from.pixel_bytes;
    const bool halves = from.pixels > 1;
    const v8 order = halves ? X86_PATTERN(BY_CELLS, size) : X86_PATTERN(IN_ORDER, size);
    const v8 scale = from.pixels == 4 ? vfactors_make(32, -32) : vfactors_make(64, -64);
    const size_t count = halves ? 8 : 4;
    const v8 upper = X86(maddubs_epi16)(load_pixels(from.top, index, count, size, order), scale);
    if (from.pixels < 4)
        return halves ? upper : x86_add(upper, upper);
    return x86_add(upper,
                   X86(maddubs_epi16)(load_pixels(from.bottom, index, count, size, order), scale));
}

/* The Q7 differences of four cells in each lane. */
PX_INLINE v8 cells(Cells from, size_t index) {
    if (from.pixels == 1)
        return differences(from, index);
    const v8 front = differences(from, 2 * index), back = differences(from, 2 * index + 1);
    return x86_add(X86(unpacklo_epi64)(front, back), X86(unpackhi_epi64)(front, back));
}

PX_INLINE v8 chroma(const v8 pairs[4], v8 weights, bool halves) {
    const vw sums = {
        X86(hadd_epi16)(X86(mulhrs_epi16)(pairs[0], weights), X86(mulhrs_epi16)(pairs[1], weights)),
        X86(hadd_epi16)(X86(mulhrs_epi16)(pairs[2], weights),
                        X86(mulhrs_epi16)(pairs[3], weights))};
    const vw levels = vw_mul_q15(sums, vw_splat(256));
    const v8 bytes = v8_xor(X86(packs_epi16)(levels.lo, levels.hi), v8_splat(128));
    if (!halves || VEC_PARTS == 1)
        return v8_from_unzipped_twice(bytes);
    /* The lanes took turns at every two cells. */
    return v8_shuffle(v8_from_flat(bytes),
                      X86_LANES(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15));
}

PX_INLINE void chroma_as(const PxRows *rows, size_t size, size_t cell_pixels) {
    const bool halves = cell_pixels > 1;
    const int32_t *k = rows->node->value;
    const v8 u_weights = vweights_make(k[PX_U_BLUE], k[PX_U_RED]);
    const v8 v_weights = vweights_make(k[PX_V_BLUE], k[PX_V_RED]);
    const size_t block = (halves ? 2 : 1) * size * VEC_BYTES;
    const uint8_t *top = rows->in[0], *bottom = rows->in[rows->node->in[0].taps - 1];
    const size_t ahead = rows->node->in[0].view.plane->row_bytes;
    uint8_t *u = rows->out[0], *v = rows->out[1];
    for (const uint8_t *end = u + rows->count; u != end; top += block, bottom += block) {
        v8 pairs[4];
        /* This kernel's rows are in the cache already. It has time to fetch those that follow. */
        PX_UNROLL
        for (size_t i = 0; i < block; i += 64)
            __builtin_prefetch(bottom + ahead + i);
        PX_UNROLL
        for (size_t i = 0; i < 4; i++)
            pairs[i] = cells((Cells){top, bottom, size, cell_pixels}, i);
        v8_put(&u, chroma(pairs, u_weights, halves));
        v8_put(&v, chroma(pairs, v_weights, halves));
    }
}

PX_INLINE void chroma_of(const PxRows *rows, size_t size) {
    if (rows->node->in[0].taps == 2)
        chroma_as(rows, size, 4);
    else if (rows->node->shape[PX_SHAPE_HALVES])
        chroma_as(rows, size, 2);
    else
        chroma_as(rows, size, 1);
}

static void chroma_row(const PxRows *rows) {
    if (rows->node->shape[PX_RGB_PIXEL_BYTES] == 4)
        chroma_of(rows, 4);
    else
        chroma_of(rows, 3);
}
PX_VEC_VARIANT(packed_rgb_to_chroma, chroma_row, VEC_BYTES);
