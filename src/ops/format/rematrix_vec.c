#include "ops/format/colour_kernels.h"
#include "vec/vec.h"

static void rematrix_row(const PxRows *rows) {
    const int32_t *k = rows->node->value;
    const vweights luma_weight = vweights_make(k[PX_Y], 0);
    const vweights chroma_weights = vweights_make(k[PX_U], k[PX_V]);
    const vacc bias = vacc_splat(k[PX_REMATRIX_BIAS]);
    const uint8_t *y = rows->in[PX_Y], *u = rows->in[PX_U], *v = rows->in[PX_V];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        const v8 luma = v8_load(y + x);
        vacc sum = vacc_add_dot_bytes(bias, luma, luma, luma_weight);
        sum = vacc_add_dot_bytes(sum, v8_load(u + x), v8_load(v + x), chroma_weights);
        v8_store(out + x, v8_narrow(vw_narrow_sums(sum, PX_REMATRIX_SHIFT)));
    }
}
PX_VEC_VARIANT(rematrix, rematrix_row, VEC_BYTES);
