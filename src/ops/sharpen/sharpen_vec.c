#include "ops/blur/blur_vec.h"

static void sharpen_row(const PxRows *rows) {
    const vw amount = vw_splat(rows->node->value[0]);
    const uint16_t *columns = gaussian_columns(rows, 1);
    const uint8_t *in = rows->in[1];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        const v8 flat = v8_to_flat(v8_load(in + x));
        const vw samples = VW_WIDEN_SHL(flat, 3);
        const vw detail = vw_sub(vw_add(samples, samples), gaussian3(vwindow_load(columns + x)));
        const vw sum = vw_add(samples, vw_mul_q15(VW_SHL(detail, 3), amount));
        v8_store(out + x, v8_from_flat(V8_NARROW_ROUND(sum, 3)));
    }
}
PX_VEC_VARIANT(sharpen, sharpen_row, VEC_BYTES);
