/* The loops of weighted sums. A block's totals stay in registers while its terms are added. */
#include "ops/expr/loops_vec.h"

/* Terms of bytes are added two at a time to the two registers of totals that one of theirs needs.
 * On x86 that leaves the totals in the order of a vw, and order_totals puts them in memory order.
 */
#if defined(PX_VEC_NEON)

typedef struct Weight {
    v8 words;
    uint8x8_t byte;
} Weight;

PX_INLINE Weight weight_of(const PxSumTerm *term) {
    return (Weight){v32_splat(term->weights), vld1_dup_u8(&term->magnitude)};
}

/* Whether add_pair can take all the terms, when told that the last `negative` are subtracted. */
PX_INLINE bool takes_in_pairs(const PxSum *sum, size_t negative) {
    return sum->positive_bytes + negative == sum->bytes;
}

PX_INLINE v8 add_product(v8 total, v8 a, v8 b) {
    return (v8)vmlaq_u16((uint16x8_t)total, (uint16x8_t)a, (uint16x8_t)b);
}

PX_INLINE void add_multiple(v8 totals[2], v8 a, Weight weight, bool subtracts) {
    PX_UNROLL
    for (size_t i = 0; i < 2; i++) {
        const uint8x8_t half = i ? vget_high_u8(a) : vget_low_u8(a);
        totals[i] = subtracts ? (v8)vmlsl_u8((uint16x8_t)totals[i], half, weight.byte)
                              : (v8)vmlal_u8((uint16x8_t)totals[i], half, weight.byte);
    }
}

PX_INLINE void add_pair(v8 totals[2], v8 a, v8 b, const Weight weights[2], bool subtracts_b) {
    add_multiple(totals, a, weights[0], false);
    add_multiple(totals, b, weights[1], subtracts_b);
}

PX_INLINE void order_totals(const v8 totals[2]) {
    (void)totals;
}

PX_INLINE v8 narrow_unordered(const v8 totals[2]) {
    return v16_narrow(totals[0], totals[1], false);
}

PX_INLINE void add_bytes(const PxSum *sum, const uint8_t *const *rows, size_t x, v8 *totals) {
    const PxSumTerm *term = sum->terms;
    PX_UNROLL
    for (size_t negative = 0; negative < 2; negative++) {
        for (const PxSumTerm *end = sum->terms + (negative ? sum->bytes : sum->positive_bytes);
             term != end; term++) {
            const Weight weight = weight_of(term);
            const uint8_t *in = *rows++ + x;
            PX_UNROLL
            for (size_t i = 0; i < BLOCK_VECTORS; i++)
                add_multiple(&totals[2 * i], v8_next(&in), weight, negative);
        }
    }
}

#else

typedef struct Weight {
    v8 words, pair;
} Weight;

PX_INLINE Weight weight_of(const PxSumTerm *term) {
    return (Weight){v32_splat(term->weights), v32_splat(term->pair)};
}

PX_INLINE bool takes_in_pairs(const PxSum *sum, size_t negative) {
    return negative == 0 && sum->terms[0].pair != 0 && (sum->count <= 2 || sum->terms[2].pair != 0);
}

PX_INLINE v8 add_product(v8 total, v8 a, v8 b) {
    return v16_add(total, v16_mul(a, b));
}

PX_INLINE void add_pair(v8 totals[2], v8 a, v8 b, const Weight weights[1], bool subtracts_b) {
    (void)subtracts_b;
    const vw products = vw_dot_bytes(a, b, weights[0].pair);
    totals[0] = v16_add(totals[0], products.lo);
    totals[1] = v16_add(totals[1], products.hi);
}

PX_INLINE void order_totals(v8 totals[2]) {
    x86_flatten(totals[0], totals[1], totals);
}

PX_INLINE v8 narrow_unordered(const v8 totals[2]) {
    return v8_narrow(vw_of(totals[0], totals[1]));
}

PX_INLINE void add_bytes(const PxSum *sum, const uint8_t *const *rows, size_t x, v8 *totals) {
    for (const PxSumTerm *term = sum->terms, *end = term + sum->bytes; term < end; term++) {
        const Weight weight = weight_of(term);
        const uint8_t *in = *rows++ + x;
        if (term->pair != 0) {
            const uint8_t *next = ++term == end ? in : *rows++ + x;
            PX_UNROLL
            for (size_t i = 0; i < BLOCK_VECTORS; i++)
                add_pair(&totals[2 * i], v8_next(&in), v8_next(&next), &weight, false);
        } else {
            PX_UNROLL
            for (size_t i = 0; i < BLOCK_VECTORS; i++) {
                const vw words = vw_widen(v8_next(&in));
                totals[2 * i] = add_product(totals[2 * i], words.lo, weight.words);
                totals[2 * i + 1] = add_product(totals[2 * i + 1], words.hi, weight.words);
            }
        }
    }
    PX_UNROLL
    for (size_t i = 0; i < BLOCK_VECTORS; i++)
        order_totals(&totals[2 * i]);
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

static void sum_any_terms(const PxLoop *loop) {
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

/* Most sums have few terms, whose rows and weights can stay in registers too. They are all bytes or
 * all words. A sum that is one term short of `count` has its last again, at a weight of 0. */
PX_INLINE void sum_few_terms(const PxLoop *loop, size_t count, bool are_bytes, bool subtracts) {
    const PxSum *sum = &loop->step->sum;
    const uint8_t *in[4];
    Weight weights[4];
    PX_UNROLL
    for (size_t k = 0; k < count; k++) {
        in[k] = loop->terms[PX_MIN(k, (size_t)sum->count - 1)];
        weights[k] = weight_of(&sum->terms[k]);
    }
    const v8 constant = v16_splat(sum->constant);
    const int32_t shift = loop->step->shift;
    const bool narrows = loop->step->lane_bytes == 1;
    for (uint8_t *out = loop->out, *end = out + loop->count * loop->step->lane_bytes; out != end;) {
        v8 totals[4] = {constant, constant, constant, constant};
        prefetch_half_block(in[0]);
        PX_UNROLL
        for (size_t k = 0; k < count; k += 1 + are_bytes) {
            PX_UNROLL
            for (size_t i = 0; i < 4; i += 1 + are_bytes) {
                if (are_bytes)
                    add_pair(&totals[i], v8_next(&in[k]), v8_next(&in[k + 1]), &weights[k],
                             subtracts);
                else
                    totals[i] = add_product(totals[i], v8_next(&in[k]), weights[k].words);
            }
        }
        PX_UNROLL
        for (size_t i = 0; i < 4; i++)
            totals[i] = v16_sar(totals[i], shift);
        if (narrows) {
            PX_UNROLL
            for (size_t i = 0; i < 4; i += 2)
                v8_put(&out, are_bytes ? narrow_unordered(&totals[i])
                                       : v16_narrow(totals[i], totals[i + 1], false));
            continue;
        }
        PX_UNROLL
        for (size_t i = 0; i < 4; i++) {
            if (are_bytes && i % 2 == 0)
                order_totals(&totals[i]);
            v8_put(&out, totals[i]);
        }
    }
}

void VEC_NAME(px_loop_SUM_16)(const PxLoop *loop) {
    const PxSum *sum = &loop->step->sum;
    const bool is_signed = !sum->is_unsigned || loop->step->shift == 0;
    const bool is_bytes = is_signed && sum->count > 0 && sum->bytes == sum->count;
    const bool is_words = is_signed && sum->bytes == 0;
    if (is_words && sum->count == 1)
        sum_few_terms(loop, 1, false, false);
    else if (is_words && sum->count == 2)
        sum_few_terms(loop, 2, false, false);
    else if (is_bytes && sum->count <= 2 && takes_in_pairs(sum, 0))
        sum_few_terms(loop, 2, true, false);
    else if (is_bytes && sum->count == 2 && takes_in_pairs(sum, 1))
        sum_few_terms(loop, 2, true, true);
    else if (is_bytes && sum->count > 2 && sum->count <= 4 && takes_in_pairs(sum, 0))
        sum_few_terms(loop, 4, true, false);
    else
        sum_any_terms(loop);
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
