#include "ops/planes/planes.h"
#include "vec/vec.h"

static void levels_row(const PxRows *rows) {
    const vw factor = vw_splat(rows->node->value[PX_LEVELS_FACTOR]);
    const vw bias = vw_splat(rows->node->value[PX_LEVELS_BIAS]);
    const int32_t shift = rows->node->value[PX_LEVELS_SHIFT];
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (const uint8_t *end = in + rows->count; in != end;) {
        vec_prefetch(in);
        PX_UNROLL
        for (size_t half = 0; half < 2; half++) {
            const v8 samples = v8_next(&in);
            const vw scaled = vw_mul_q15(VW_WIDEN_SHL(samples, 7), factor);
            v8_put(&out, v8_narrow(vw_sar(vw_add_saturate(scaled, bias), shift)));
        }
    }
}
PX_VEC_VARIANT(levels, levels_row, 2 * VEC_BYTES);
