#include "ops/demosaic/tone.h"

typedef struct Curve {
    v8 top, drop;
    vw slope, bend;
} Curve;

/* There is no count of leading zeros, but an exact conversion to float gives the same: a biased
 * exponent, and the bits after the leading one. */
PX_INLINE v8 float_bits(v8 integers) {
    return X86_WHOLE(castps)(X86(cvtepi32_ps)(integers));
}

PX_INLINE void split_octave(vs light, vs *exponent, vs *s) {
    const v8 even = float_bits(v8_and(light, X86(set1_epi32)(0xffff)));
    const v8 odd = float_bits(X86(srli_epi32)(light, 16));
    *exponent = X86(blend_epi16)(X86(srli_epi32)(even, 23), X86(srli_epi32)(odd, 7), 0xaa);
    *s = v8_or(X86(blend_epi16)(X86(srli_epi32)(even, 8), X86(slli_epi32)(odd, 8), 0xaa),
               x86_words(INT16_MIN));
}

PX_INLINE v8 apply_curve(const Curve *curve, vw light) {
    enum { TOP_EXPONENT = 127 + PX_OCTAVES - 1 }; /* the exponent of a light of 0 then picks 0 */
    vw exponent, s;
    split_octave(light.lo, &exponent.lo, &s.lo);
    split_octave(light.hi, &exponent.hi, &s.hi);
    const v8 octave = v8_sub(v8_splat(TOP_EXPONENT), v8_narrow(exponent));
    const vw share = vw_mul_q15(s, vw_add(curve->slope, vw_mul_q15(s, curve->bend)));
    const vw drop = vw_widen(v8_pick(curve->drop, octave));
    return v8_sub(v8_pick(curve->top, octave), v8_narrow(vw_mul_q15(share, vw_add(drop, drop))));
}

/* Four pixels of each lane, as pairs: red and green, and blue and nothing. */
PX_INLINE v8 mix_quarter(v8 red_green, v8 blue, const vweights weights[2]) {
    return X86(srai_epi32)(x86_add_dot(X86(madd_epi16)(red_green, weights[0]), blue, weights[1]),
                           PX_MATRIX_SHIFT);
}

PX_INLINE vs mix(vs red, vs green, vs blue, const vweights weights[2]) {
    return X86(packus_epi32)(
        mix_quarter(X86(unpacklo_epi16)(red, green), X86(unpacklo_epi16)(blue, blue), weights),
        mix_quarter(X86(unpackhi_epi16)(red, green), X86(unpackhi_epi16)(blue, blue), weights));
}

/* In place. A loop of its own, since with the curve it would run out of registers. */
static void apply_matrix(const PxNode *node, PxChunk *chunk, size_t count) {
    const int32_t *k = &node->value[PX_DEMOSAIC_MATRIX];
    const vweights weights[3][2] = {{vweights_make(k[0], k[1]), vweights_make(k[2], 0)},
                                    {vweights_make(k[3], k[4]), vweights_make(k[5], 0)},
                                    {vweights_make(k[6], k[7]), vweights_make(k[8], 0)}};
    for (size_t x = 0; x < count; x += VEC_BYTES / 2) {
        const vs red = vs_load(chunk->light[PX_R] + x), green = vs_load(chunk->light[PX_G] + x);
        const vs blue = vs_load(chunk->light[PX_B] + x);
        PX_UNROLL
        for (size_t channel = PX_R; channel <= PX_B; channel++)
            vs_store(chunk->light[channel] + x, mix(red, green, blue, weights[channel]));
    }
}

void VEC_NAME(px_tone)(const PxRows *rows, PxChunk *chunk, size_t first, size_t count) {
    const PxNode *node = rows->node;
    const bool has_matrix = node->shape[PX_DEMOSAIC_HAS_MATRIX];
    if (has_matrix)
        apply_matrix(node, chunk, count);
    const PxCurve *table = node->table[PX_DEMOSAIC_CURVE].data;
    const Curve curve = {v8_load_lanes(table->top, 0), v8_load_lanes(table->drop, 0),
                         vw_splat(node->value[PX_CURVE_SLOPE]),
                         vw_splat(node->value[PX_CURVE_BEND])};
    for (size_t channel = PX_R; channel <= PX_B; channel++) {
        const uint16_t *light = chunk->light[channel];
        uint8_t *out = rows->out[channel] + first;
        if (node->shape[PX_DEMOSAIC_HAS_CURVE]) {
            for (size_t x = 0; x < count; x += VEC_BYTES)
                v8_store(out + x, v8_from_flat(apply_curve(&curve, vw_load_flat(light + x))));
        } else {
            for (size_t x = 0; x < count; x += VEC_BYTES) {
                const vw doubled = vw_shr(vw_load_flat(light + x), PX_PLAIN_SHIFT - 1 + has_matrix);
                v8_store(out + x, v8_from_flat(V8_NARROW_ROUND(doubled, 1)));
            }
        }
    }
}
