#include "ops/tensor/elements.h"
#include "vec/floats.h"

typedef struct Terms {
    vf coarse_slope, coarse_base, fine_slope, fine_base;
} Terms;

PX_INLINE Terms load_terms(const float *lanes) {
    const size_t apart = PX_TERM_LANES;
    return (Terms){vf_load(lanes + apart * PX_COARSE_SLOPE),
                   vf_load(lanes + apart * PX_COARSE_BASE), vf_load(lanes + apart * PX_FINE_SLOPE),
                   vf_load(lanes + apart * PX_FINE_BASE)};
}

PX_INLINE vf evaluate(Terms terms, vf level) {
    return vf_add(vf_mla(terms.coarse_base, level, terms.coarse_slope),
                  vf_mla(terms.fine_base, level, terms.fine_slope));
}

/* With three channels, every third vector has them in the same lanes. */
PX_INLINE void to_floats_as(const PxRows *rows, size_t channels) {
    Terms terms[3];
    PX_UNROLL
    for (size_t i = 0; i < channels; i++)
        terms[i] = load_terms((const float *)rows->node->table[PX_FLOAT_TERMS].data + i * VF_LANES);
    const size_t vectors = channels == 1 ? 4 : 6;
    const uint8_t *in = rows->in[0], *end = in + rows->count * channels;
    for (uint8_t *out = rows->out[0]; in < end;
         in += vectors * VF_LANES, out += vectors * VEC_BYTES) {
        vec_prefetch(in);
        PX_UNROLL
        for (size_t i = 0; i < vectors; i += 2) {
            vf levels[2];
            vec_prefetch_far_store(out + i * VEC_BYTES);
            vf_load_bytes(in + i * VF_LANES, levels);
            vf_store(out + i * VEC_BYTES, evaluate(terms[i % channels], levels[0]));
            vf_store(out + (i + 1) * VEC_BYTES, evaluate(terms[(i + 1) % channels], levels[1]));
        }
    }
}

static void to_floats_row(const PxRows *rows) {
    if (rows->node->shape[PX_FLOAT_CHANNELS] == 1)
        to_floats_as(rows, 1);
    else
        to_floats_as(rows, 3);
}
PX_VEC_VARIANT(to_floats, to_floats_row, VEC_BYTES);

static void to_signed_row(const PxRows *rows) {
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (const uint8_t *end = out + rows->count; out != end;) {
        vec_prefetch(in);
        v8_put(&out, v8_xor(v8_next(&in), v8_splat(128)));
        v8_put(&out, v8_xor(v8_next(&in), v8_splat(128)));
    }
}
PX_VEC_VARIANT(to_signed, to_signed_row, 2 * VEC_BYTES);
