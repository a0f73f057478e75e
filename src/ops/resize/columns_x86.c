#include "ops/resize/columns_vec.h"

/* Outputs in one register of sums: four in each lane. */
#define OUTPUTS (VEC_BYTES / 4)
#define SECOND_LANE (OUTPUTS - 4)

/* The parts hold consecutive outputs. */
PX_INLINE void store_sums(uint8_t *to, vacc sums, int32_t shift) {
    v8 bytes = v8_narrow(vw_narrow_sums(sums, shift));
#if defined(PX_VEC_AVX2)
    bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
#endif
    v8_store(to, bytes);
}

/* Picks from 16 samples in each lane, or if `wide` from 32. */
PX_INLINE v8 pick(const uint8_t *from, ptrdiff_t apart, v8 shuffle, bool wide) {
    if (!wide)
        return X86(shuffle_epi8)(x86_load_lanes(from, apart), shuffle);
    return v8_or(
        X86(shuffle_epi8)(x86_load_lanes(from, apart), v8_add_saturate(shuffle, v8_splat(0x70))),
        X86(shuffle_epi8)(x86_load_lanes(from + 16, apart), X86(subs_epi8)(shuffle, v8_splat(16))));
}

PX_INLINE void near_as(const PxRows *rows, size_t taps, bool wide) {
    const PxNode *node = rows->node;
    const int32_t shift = node->value[PX_RESIZE_SHIFT];
    const int16_t *all_weights = node->table[PX_RESIZE_WEIGHTS].data;
    const int32_t *first = node->table[PX_RESIZE_FIRST].data;
    const uint8_t *shuffles = (const uint8_t *)node->table[PX_RESIZE_LANES].data +
                              (wide ? node->table[PX_RESIZE_LANES].bytes / 3 : 0);
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (size_t x = rows->x, end = x + rows->count; x < end; x += VEC_BYTES, out += VEC_BYTES) {
        const int16_t *weights = all_weights + px_near_weight_index(x, 0, taps);
        vacc sums = vacc_splat(1 << (shift - 1));
        PX_UNROLL_TAPS
        for (size_t tap = 0; tap < taps; tap += 2) {
            PX_UNROLL
            for (size_t i = 0; i < 4; i++) {
                const size_t at = x + i * OUTPUTS;
                const ptrdiff_t start = first[at];
                const v8 pairs = pick(in + tap + start, first[at + SECOND_LANE] - start,
                                      v8_load(shuffles + 4 * at), wide);
                sums.part[i] = x86_add_dot(
                    sums.part[i], pairs,
                    v8_load((const uint8_t *)(weights + tap * PX_TAP_BLOCK + 2 * i * OUTPUTS)));
            }
        }
        store_sums(out, sums, shift);
    }
}

static void near_row(const PxRows *rows) {
    const size_t taps = (size_t)rows->node->shape[PX_RESIZE_TAPS];
    if (taps == 2)
        near_as(rows, 2, false);
    else if (taps == 4)
        near_as(rows, 4, false);
    else if (taps == 6)
        near_as(rows, 6, false);
    else
        near_as(rows, taps, false);
}
PX_VEC_VARIANT(resize_near, near_row, VEC_BYTES);

/* One register of consecutive outputs. */
PX_INLINE v8 far_sums(const uint8_t *in, const int32_t *first, const int16_t *weights,
                      size_t taps) {
    vacc sums = vacc_splat(0);
    for (size_t tap = 0; tap < taps; tap += 8) {
        PX_UNROLL
        for (size_t i = 0; i < 4; i++) {
            const ptrdiff_t start = first[i];
            const v8 samples = x86_load_lanes(in + tap + start, first[i + SECOND_LANE] - start);
            const v8 factors = x86_load_lanes((const uint8_t *)(weights + i * taps + tap),
                                              (ptrdiff_t)(4 * taps * sizeof *weights));
            sums.part[i] = x86_add_dot(sums.part[i], vw_widen(samples).lo, factors);
        }
    }
    return X86(hadd_epi32)(X86(hadd_epi32)(sums.part[0], sums.part[1]),
                           X86(hadd_epi32)(sums.part[2], sums.part[3]));
}

static void weigh_far_taps(const PxRows *rows) {
    const PxNode *node = rows->node;
    const size_t taps = (size_t)node->shape[PX_RESIZE_TAPS];
    const int32_t shift = node->value[PX_RESIZE_SHIFT];
    const int16_t *weights = node->table[PX_RESIZE_WEIGHTS].data;
    const int32_t *first = node->table[PX_RESIZE_FIRST].data;
    uint8_t *out = rows->out[0];
    for (size_t x = rows->x, end = x + rows->count; x < end; x += VEC_BYTES, out += VEC_BYTES) {
        vacc sums = vacc_splat(1 << (shift - 1));
        for (size_t i = 0; i < 4; i++) {
            const size_t at = x + i * OUTPUTS;
            sums.part[i] = X86(add_epi32)(
                sums.part[i], far_sums(rows->in[0], first + at, weights + at * taps, taps));
        }
        store_sums(out, sums, shift);
    }
}

static void far_row(const PxRows *rows) {
    const PxTable *tables = rows->node->table;
    if (tables[PX_RESIZE_LANES].bytes > tables[PX_RESIZE_FIRST].bytes) /* it has shuffles */
        near_as(rows, 2, true);
    else if (rows->node->shape[PX_RESIZE_TAPS] == 2)
        mix_far_pairs(rows);
    else
        weigh_far_taps(rows);
}
PX_VEC_VARIANT(resize_far, far_row, VEC_BYTES);
