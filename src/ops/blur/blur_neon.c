#include "ops/blur/blur_vec.h"

PX_INLINE v8 next_pixels(Gaussian *gaussian, size_t radius, vw centre_weight) {
    vw first;
    const vwindow window = gaussian_slide(gaussian, radius, &first);
    if (radius == 1) {
        const vw sum = gaussian3(first, window);
        return V8_NARROW_ROUND(sum, 4);
    }
    if (radius == 2) { /* at most 65280 */
        const vw ends = vw_add(first, VW_AT(window, 4));
        const vw sides = vw_mla(ends, vw_add(VW_AT(window, 1), VW_AT(window, 3)), vw_splat(4));
        return v8_narrow_round_high(vw_mla(sides, VW_AT(window, 2), centre_weight));
    }
    return gaussian7(first, window);
}

/* Two steps at a time, so that the window need not move between registers. */
PX_INLINE void blur_as(const PxRows *rows, size_t radius) {
    /* As a constant, GCC would multiply by it with three shifts and additions. */
    const vw centre_weight = vw_splat(rows->node->value[PX_BLUR_CENTRE_WEIGHT]);
    Gaussian gaussian;
    gaussian_start(&gaussian, rows, radius);
    for (uint8_t *out = rows->out[0], *end = out + rows->count; out != end;) {
        v8_put(&out, next_pixels(&gaussian, radius, centre_weight));
        if (radius < 3)
            v8_put(&out, next_pixels(&gaussian, radius, centre_weight));
    }
}

static void blur_row(const PxRows *rows) {
    if (rows->node->shape[PX_BLUR_RADIUS] == 1)
        blur_as(rows, 1);
    else if (rows->node->shape[PX_BLUR_RADIUS] == 2)
        blur_as(rows, 2);
    else
        blur_as(rows, 3);
}
PX_VEC_VARIANT(blur, blur_row, 2 * VEC_BYTES);
