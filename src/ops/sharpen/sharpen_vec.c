#include "ops/blur/blur_vec.h"

static void sharpen_row(const PxRows *rows) {
    const vw amount = vw_splat(rows->node->value[PX_SHARPEN_AMOUNT]);
    const uint8_t *in = rows->in[1];
    Gaussian gaussian;
    gaussian_start(&gaussian, rows, 1);
    for (uint8_t *out = rows->out[0], *end = out + rows->count; out != end;) {
        vw first;
        const vwindow window = gaussian_slide(&gaussian, 1, &first);
        const v8 bytes = v8_next(&in);
        const vw samples = VW_WIDEN_SHL(bytes, 3);
        const vw detail = vw_sub(vw_add(samples, samples), gaussian3(first, window));
        const vw sum = vw_add(samples, vw_mul_q15(VW_SHL(detail, 3), amount));
        v8_put(&out, V8_NARROW_ROUND(sum, 3));
    }
}
PX_VEC_VARIANT(sharpen, sharpen_row, VEC_BYTES);
