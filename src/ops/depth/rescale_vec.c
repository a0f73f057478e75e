#include "ops/depth/samples_vec.h"

PX_INLINE void rescale_if(const PxRows *rows, uint32_t bits, bool scales) {
    const int32_t *k = rows->node->value;
    const int32_t shift = k[PX_SAMPLE_SHIFT];
    const vw offset = vw_splat(k[PX_RESCALE_OFFSET]), span = vw_splat(k[PX_RESCALE_SPAN]);
    const vw whole = vw_splat(k[PX_RESCALE_WHOLE]), bias = vw_splat(k[PX_RESCALE_BIAS]);
    const vs high = vw_splat(k[PX_RESCALE_HIGH]).lo, low = vw_splat(k[PX_RESCALE_LOW]).lo;
    const bool to_bytes = rows->node->shape[PX_RESCALE_BITS] == 8;
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (const uint8_t *end = in + rows->count * bits / 8; in != end;) {
        vw v = load_samples(&in, bits, shift);
        v = vw_min_unsigned(scales ? vw_sub_saturate_unsigned(v, offset) : v, span);
        if (scales) {
            const vw fraction = {vs_mul_q32(v.lo, high, low), vs_mul_q32(v.hi, high, low)};
            v = vw_add(vw_mla(fraction, v, whole), bias);
        }
        if (to_bytes) {
            v8_put(&out, v8_narrow(v));
        } else {
            vw_store(out, v);
            out += 2 * VEC_BYTES;
        }
    }
}

PX_INLINE void rescale_as(const PxRows *rows, uint32_t bits) {
    if (rows->node->shape[PX_RESCALE_SCALES])
        rescale_if(rows, bits, true);
    else
        rescale_if(rows, bits, false);
}
PX_SAMPLE_CASES(rescale_row, rescale_as)
PX_VEC_VARIANT(rescale, rescale_row, VEC_BYTES);
