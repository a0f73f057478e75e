/* The loops of weighted sums. A block's totals stay in registers while its terms are added. */
#include "ops/expr/loops_vec.h"

/* Both give the totals in memory order. */
#if defined(PX_VEC_NEON)

PX_INLINE void add_bytes(const PxSum *sum, const uint8_t *const *rows, size_t x, v8 *totals) {
    const PxSumTerm *term = sum->terms;
    PX_UNROLL
    for (size_t negative = 0; negative < 2; negative++) {
        for (const PxSumTerm *end = sum->terms + (negative ? sum->bytes : sum->positive_bytes);
             term != end; term++) {
            const uint8x8_t weight = vld1_dup_u8(&term->magnitude);
            const uint8_t *in = *rows++ + x;
            v8 samples[BLOCK_VECTORS];
            PX_UNROLL
            for (size_t i = 0; i < BLOCK_VECTORS; i++)
                samples[i] = v8_next(&in);
            PX_UNROLL
            for (size_t i = 0; i < 2 * BLOCK_VECTORS; i++) {
                const uint8x8_t half =
                    i % 2 ? vget_high_u8(samples[i / 2]) : vget_low_u8(samples[i / 2]);
                totals[i] = negative ? (v8)vmlsl_u8((uint16x8_t)totals[i], half, weight)
                                     : (v8)vmlal_u8((uint16x8_t)totals[i], half, weight);
            }
        }
    }
}

PX_INLINE v8 add_product(v8 total, v8 a, v8 b) {
    return (v8)vmlaq_u16((uint16x8_t)total, (uint16x8_t)a, (uint16x8_t)b);
}

#else

PX_INLINE v8 add_product(v8 total, v8 a, v8 b) {
    return v16_add(total, v16_mul(a, b));
}

PX_INLINE void add_bytes(const PxSum *sum, const uint8_t *const *rows, size_t x, v8 *totals) {
    for (const PxSumTerm *term = sum->terms, *end = term + sum->bytes; term != end; term++) {
        const uint8_t *in = *rows++ + x;
        if (term->pair != 0) {
            const v8 weights = v32_splat(term++->pair);
            const uint8_t *next = *rows++ + x;
            PX_UNROLL
            for (size_t i = 0; i < BLOCK_VECTORS; i++) {
                const vw products = vw_dot_bytes(v8_next(&in), v8_next(&next), weights);
                totals[2 * i] = v16_add(totals[2 * i], products.lo);
                totals[2 * i + 1] = v16_add(totals[2 * i + 1], products.hi);
            }
        } else {
            const v8 weights = v32_splat(term->weights);
            PX_UNROLL
            for (size_t i = 0; i < BLOCK_VECTORS; i++) {
                const vw words = vw_widen(v8_next(&in));
                totals[2 * i] = add_product(totals[2 * i], words.lo, weights);
                totals[2 * i + 1] = add_product(totals[2 * i + 1], words.hi, weights);
            }
        }
    }
    PX_UNROLL
    for (size_t i = 0; i < BLOCK_VECTORS; i++)
        x86_flatten(totals[2 * i], totals[2 * i + 1], &totals[2 * i]);
}

#endif

PX_INLINE void add_words(const PxSum *sum, const uint8_t *const *rows, size_t x, v8 *totals) {
    for (size_t k = sum->bytes; k < sum->count; k++) {
        const v8 weights = v32_splat(sum->terms[k].weights);
        const uint8_t *in = rows[k] + 2 * x;
        PX_UNROLL
        for (size_t i = 0; i < 2 * BLOCK_VECTORS; i += 2) {
            const v8 first = v8_next(&in), second = v8_next(&in);
            totals[i] = add_product(totals[i], first, weights);
            totals[i + 1] = add_product(totals[i + 1], second, weights);
        }
    }
}

void VEC_NAME(px_loop_SUM_16)(const PxLoop *loop) {
    const PxSum sum = loop->step->sum;
    const uint8_t *const *rows = loop->terms;
    const int32_t shift = loop->step->shift;
    const bool narrows = loop->step->lane_bytes == 1;
    uint8_t *out = loop->out;
    for (size_t x = 0, count = loop->count; x < count; x += PX_STEP_BLOCK) {
        v8 totals[2 * BLOCK_VECTORS];
        PX_UNROLL
        for (size_t i = 0; i < 2 * BLOCK_VECTORS; i++)
            totals[i] = v16_splat(sum.constant);
        if (sum.bytes > 0) {
            prefetch_block(rows[0] + x);
            add_bytes(&sum, rows, x, totals);
        }
        add_words(&sum, rows, x, totals);
        if (shift > 0 && sum.is_unsigned) {
            PX_UNROLL
            for (size_t i = 0; i < 2 * BLOCK_VECTORS; i++)
                totals[i] = v16_shr(totals[i], shift);
        } else if (shift > 0) {
            PX_UNROLL
            for (size_t i = 0; i < 2 * BLOCK_VECTORS; i++)
                totals[i] = v16_sar(totals[i], shift);
        }
        if (narrows) {
            PX_UNROLL
            for (size_t i = 0; i < BLOCK_VECTORS; i++)
                v8_put(&out, v16_narrow(totals[2 * i], totals[2 * i + 1], false));
        } else {
            PX_UNROLL
            for (size_t i = 0; i < 2 * BLOCK_VECTORS; i++)
                v8_put(&out, totals[i]);
        }
    }
}

PX_INLINE vw load_words(const PxSum *sum, const uint8_t *const *rows, size_t k, size_t x) {
    v8 words[2];
    if (k < sum->bytes) {
        v8_widen(v8_load(rows[k] + x), false, words);
        return vw_of(words[0], words[1]);
    }
    const v8 flip = v32_splat(sum->terms[k].flip);
    return vw_of(v8_xor(v8_load(rows[k] + 2 * x), flip),
                 v8_xor(v8_load(rows[k] + 2 * x + VEC_BYTES), flip));
}

PX_INLINE void add_longs(const PxSum *sum, const uint8_t *const *rows, size_t x, v8 totals[4]) {
    for (size_t k = sum->words; k < sum->count; k++) {
        const int32_t weight = sum->terms[k].weight;
        const uint8_t *in = rows[k] + 4 * x;
        v8 longs[4];
        PX_UNROLL
        for (size_t i = 0; i < 4; i++)
            longs[i] = v8_next(&in);
        if (weight != 1) {
            PX_UNROLL
            for (size_t i = 0; i < 4; i++)
                longs[i] = v32_mul(longs[i], v32_splat((uint32_t)weight));
        }
        PX_UNROLL
        for (size_t i = 0; i < 4; i++)
            totals[i] = v32_add(totals[i], longs[i]);
    }
}

void VEC_NAME(px_loop_SUM_32)(const PxLoop *loop) {
    const PxSum sum = loop->step->sum;
    const uint8_t *const *rows = loop->terms;
    const int32_t shift = loop->step->shift;
    const bool narrows = loop->step->lane_bytes == 2;
    uint8_t *out = loop->out;
    for (size_t x = 0, count = loop->count; x < count; x += VEC_BYTES) {
        vacc pairs = vacc_splat((int32_t)sum.constant);
        /* An odd last term is paired with itself, at a weight of 0. */
        for (size_t k = 0; k < sum.words; k += 2)
            pairs = vacc_add_dot(pairs, load_words(&sum, rows, k, x),
                                 load_words(&sum, rows, k + (k + 1 < sum.words), x),
                                 vweights_load((const void *)&sum.terms[k].pair));
        v8 totals[4];
        vacc_flatten(pairs, totals);
        add_longs(&sum, rows, x, totals);
        PX_UNROLL
        for (size_t i = 0; i < 4; i += 2) {
            const v8 first = v32_sar(totals[i], shift), second = v32_sar(totals[i + 1], shift);
            if (narrows) {
                v8_put(&out, v32_narrow(first, second, !sum.narrows_unsigned));
            } else {
                v8_put(&out, first);
                v8_put(&out, second);
            }
        }
    }
}
