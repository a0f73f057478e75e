#include "graph/node.h"
#include "ops/shortcuts/steps.h"
#include "vec/shuffles.h"

#if defined(__arm__)

void px_mix_armv7(uint8_t *out, const uint8_t *in, size_t width, const int32_t *steps,
                  const uint8_t *patterns, int32_t layers, int32_t divides);

static void mix_row(const PxRows *rows) {
    const PxNode *node = rows->node;
    px_mix_armv7(rows->out[0], rows->in[0], rows->count, node->table[PX_STEPS].data,
                 node->table[PX_PATTERNS].data, node->shape[PX_MIX_LAYERS],
                 node->shape[PX_MIX_DIVIDES]);
}

#else

#if defined(PX_VEC_NEON)

PX_INLINE uint16x8_t weigh(v8 samples, v8 weights, bool divides) {
    (void)divides;
    return vmlal_high_u8(vmull_u8(vget_low_u8(samples), vget_low_u8(weights)), samples, weights);
}
PX_INLINE uint16x8_t load_words(const uint8_t *from) {
    return vreinterpretq_u16_u8(v8_load(from));
}
PX_INLINE v8 finish(vw sums, vw factors, bool divides) {
    return divides ? v8_narrow(vw_mul_q15(sums, factors)) : v8_narrow_round_high(sums);
}

#else

/* Weights that sum to 256 need the unsigned operand, so the samples move to -128..127 and back. */
PX_INLINE v8 weigh(v8 samples, v8 weights, bool divides) {
    return divides ? X86(maddubs_epi16)(samples, weights)
                   : X86(maddubs_epi16)(weights, v8_xor(samples, v8_splat(128)));
}
PX_INLINE v8 load_words(const uint8_t *from) {
    return v8_load(from);
}
PX_INLINE v8 finish(vw sums, vw factors, bool divides) {
    const vw means = vw_mul_q15(sums, divides ? factors : vw_splat(128));
    return divides ? v8_narrow(means) : v8_xor(X86(packs_epi16)(means.lo, means.hi), v8_splat(128));
}

#endif

/* The registers of results in one step. Register `index` takes its low half from the groups at that
 * index in the tables, and its high half from those REGISTERS further on. */
#define REGISTERS (PX_STEP_BYTES / VEC_BYTES)

enum { HELD_LAYERS = 2 };

/* How one layer of half a register is made. */
typedef struct Pick {
    ptrdiff_t at[2];
    v8 indices, weights;
} Pick;

PX_INLINE Pick find_pick(const int32_t *step, const uint8_t *patterns, size_t layer, size_t index) {
    const int32_t *at = step + 1 + layer * PX_MIX_GROUPS + index * VEC_PARTS;
    const uint8_t *indices = patterns + step[0] + layer * PX_MIX_LAYER_BYTES + index * VEC_BYTES;
    return (Pick){{at[0], at[VEC_PARTS - 1]}, v8_load(indices), v8_load(indices + PX_MIX_WEIGHTS)};
}

PX_INLINE vw find_factors(const int32_t *step, const uint8_t *patterns, size_t layers, size_t index,
                          bool divides) {
    const uint8_t *from = patterns + step[0] + layers * PX_MIX_LAYER_BYTES + index * VEC_BYTES;
    return divides ? (vw){load_words(from), load_words(from + PX_STEP_BYTES)} : vw_splat(0);
}

PX_INLINE v8 picked(const uint8_t *in, Pick pick) {
    return v8_shuffle(v8_load_parts(in + pick.at[0], pick.at[1] - pick.at[0]), pick.indices);
}

PX_INLINE vw layer_sums(const uint8_t *in, Pick low, Pick high, bool divides) {
    return (vw){weigh(picked(in, low), low.weights, divides),
                weigh(picked(in, high), high.weights, divides)};
}

PX_INLINE void run_step(uint8_t *out, const uint8_t *in, const int32_t *step,
                        const uint8_t *patterns, size_t layers, bool divides) {
    vec_prefetch_store(out, PX_STEP_BYTES);
    PX_UNROLL
    for (size_t i = 0; i < REGISTERS; i++) {
        vw sums = layer_sums(in, find_pick(step, patterns, 0, i),
                             find_pick(step, patterns, 0, i + REGISTERS), divides);
        for (size_t layer = 1; layer < layers; layer++)
            sums =
                vw_add(sums, layer_sums(in, find_pick(step, patterns, layer, i),
                                        find_pick(step, patterns, layer, i + REGISTERS), divides));
        v8_store(out + i * VEC_BYTES,
                 finish(sums, find_factors(step, patterns, layers, i, divides), divides));
    }
}

/* Makes one register of each period at a time, so that its picks need no reloading. */
PX_INLINE void run_regular(const PxRows *rows, size_t layers, bool divides) {
    const PxNode *node = rows->node;
    const uint8_t *patterns = node->table[PX_PATTERNS].data;
    const size_t period = (size_t)node->shape[PX_STEP_PERIOD] * PX_STEP_BYTES;
    const size_t start = (size_t)node->value[PX_STEP_REGULAR] * PX_STEP_BYTES;
    const uint8_t *end = rows->out[0] + (size_t)node->value[PX_STEP_REGULAR_END] * PX_STEP_BYTES;
    const ptrdiff_t advance = node->value[PX_STEP_ADVANCE];
    for (size_t first = start; first < start + period; first += VEC_BYTES) {
        const int32_t *step = (const int32_t *)node->table[PX_STEPS].data +
                              first / PX_STEP_BYTES * (1 + PX_MIX_GROUPS * layers);
        const size_t index = first % PX_STEP_BYTES / VEC_BYTES;
        const vw factors = find_factors(step, patterns, layers, index, divides);
        Pick picks[2 * HELD_LAYERS];
        PX_UNROLL
        for (size_t i = 0; i < 2 * layers; i++)
            picks[i] = find_pick(step, patterns, i / 2, index + i % 2 * REGISTERS);
        const uint8_t *in = rows->in[0];
        for (uint8_t *out = rows->out[0] + first; out < end; out += period, in += advance) {
            vec_prefetch_store(out, VEC_BYTES);
            vw sums = layer_sums(in, picks[0], picks[1], divides);
            if (layers == HELD_LAYERS)
                sums = vw_add(sums, layer_sums(in, picks[2], picks[3], divides));
            v8_store(out, finish(sums, factors, divides));
        }
    }
}

PX_INLINE void mix_as(const PxRows *rows, size_t layers, bool divides, bool held) {
    const PxNode *node = rows->node;
    const size_t words = 1 + PX_MIX_GROUPS * layers;
    const int32_t *step = node->table[PX_STEPS].data;
    const uint8_t *patterns = node->table[PX_PATTERNS].data, *in = rows->in[0];
    uint8_t *out = rows->out[0], *last = out + rows->count - PX_STEP_BYTES;
    if (held && node->shape[PX_STEP_PERIOD] > 0) {
        if (node->value[PX_STEP_REGULAR] > 0)
            run_step(out, in, step, patterns, layers, divides);
        run_regular(rows, layers, divides);
        out += node->value[PX_STEP_REGULAR_END] * PX_STEP_BYTES;
        step += (size_t)node->value[PX_STEP_REGULAR_END] * words;
        if (out == last + PX_STEP_BYTES)
            return;
    }
    for (; out < last; out += PX_STEP_BYTES, step += words)
        run_step(out, in, step, patterns, layers, divides);
    run_step(last, in, step, patterns, layers, divides);
}

PX_INLINE void mix_layers(const PxRows *rows, bool divides) {
    const size_t layers = (size_t)rows->node->shape[PX_MIX_LAYERS];
    if (layers == 1)
        mix_as(rows, 1, divides, true);
    else if (layers == 2)
        mix_as(rows, 2, divides, true);
    else
        mix_as(rows, layers, divides, false);
}

static void mix_row(const PxRows *rows) {
    if (rows->node->shape[PX_MIX_DIVIDES])
        mix_layers(rows, true);
    else
        mix_layers(rows, false);
}

#endif

PX_VEC_VARIANT(mix, mix_row, 1);
