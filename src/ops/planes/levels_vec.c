#include "ops/planes/planes.h"
#include "vec/vec.h"

static void levels_row(const PxRows *rows) {
    const vw factor = vw_splat(rows->node->value[PX_LEVELS_FACTOR]);
    const vw bias = vw_splat(rows->node->value[PX_LEVELS_BIAS]);
    const int32_t shift = rows->node->value[PX_LEVELS_SHIFT];
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        vec_prefetch(in + x);
        const v8 samples = v8_load(in + x);
        const vw scaled = vw_mul_q15(VW_WIDEN_SHL(samples, 7), factor);
        v8_store(out + x, v8_narrow(vw_sar(vw_add_saturate(scaled, bias), shift)));
    }
}
PX_VEC_VARIANT(levels, levels_row, VEC_BYTES);
