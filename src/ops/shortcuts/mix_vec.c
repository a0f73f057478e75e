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

PX_INLINE uint16x8_t weigh(v8 samples, v8 weights) {
    return vmlal_high_u8(vmull_u8(vget_low_u8(samples), vget_low_u8(weights)), samples, weights);
}
PX_INLINE v8 finish(vw sums, const uint8_t *factors, bool divides) {
    return divides ? v8_narrow(vw_mul_q15(sums, vw_load_flat(factors)))
                   : v8_narrow_round_high(sums);
}

#else

/* The weights need the unsigned operand, so the samples move to -128..127 and back. */
PX_INLINE v8 weigh(v8 samples, v8 weights) {
    return X86(maddubs_epi16)(weights, v8_xor(samples, v8_splat(128)));
}
PX_INLINE v8 finish(vw sums, const uint8_t *factors, bool divides) {
    const vw means = vw_mul_q15(sums, divides ? vw_load_flat(factors) : vw_splat(128));
    return v8_xor(v8_from_flat(X86(packs_epi16)(means.lo, means.hi)), v8_splat(128));
}

#endif

PX_INLINE v8 pick(const uint8_t *in, const int32_t *at, const uint8_t *indices) {
    const ptrdiff_t first = at[0];
    return v8_shuffle(v8_load_parts(in + first, at[VEC_PARTS - 1] - first), v8_load(indices));
}

/* Flat: one layer of the groups that make a register of results. */
PX_INLINE vw layer_sums(const uint8_t *in, const int32_t *at, const uint8_t *layer) {
    const uint8_t *weights = layer + PX_MIX_WEIGHTS;
    return (vw){weigh(pick(in, at, layer), v8_load(weights)),
                weigh(pick(in, at + VEC_PARTS, layer + VEC_BYTES), v8_load(weights + VEC_BYTES))};
}

PX_INLINE void run_step(uint8_t *out, const uint8_t *in, const int32_t *step,
                        const uint8_t *patterns, size_t layers, bool divides) {
    PX_UNROLL
    for (size_t x = 0; x < PX_STEP_BYTES; x += VEC_BYTES) {
        const int32_t *at = step + 1 + x / PX_MIX_GROUP_BYTES;
        const uint8_t *layer = patterns + step[0] + 2 * x;
        vw sums = layer_sums(in, at, layer);
        for (size_t i = 1; i < layers; i++)
            sums = vw_add(sums,
                          layer_sums(in, at + i * PX_MIX_GROUPS, layer + i * PX_MIX_LAYER_BYTES));
        v8_store(out + x, finish(sums, layer + layers * PX_MIX_LAYER_BYTES, divides));
    }
}

PX_INLINE void mix_as(const PxRows *rows, size_t layers, bool divides) {
    const int32_t *step = rows->node->table[PX_STEPS].data;
    const uint8_t *patterns = rows->node->table[PX_PATTERNS].data, *in = rows->in[0];
    uint8_t *out = rows->out[0], *last = out + rows->count - PX_STEP_BYTES;
    for (; out < last; out += PX_STEP_BYTES, step += 1 + PX_MIX_GROUPS * layers)
        run_step(out, in, step, patterns, layers, divides);
    run_step(last, in, step, patterns, layers, divides);
}

PX_INLINE void mix_layers(const PxRows *rows, bool divides) {
    const size_t layers = (size_t)rows->node->shape[PX_MIX_LAYERS];
    if (layers == 1)
        mix_as(rows, 1, divides);
    else if (layers == 2)
        mix_as(rows, 2, divides);
    else
        mix_as(rows, layers, divides);
}

static void mix_row(const PxRows *rows) {
    if (rows->node->shape[PX_MIX_DIVIDES])
        mix_layers(rows, true);
    else
        mix_layers(rows, false);
}

#endif

PX_VEC_VARIANT(mix, mix_row, 1);
