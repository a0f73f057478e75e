/* The two halves of a Gaussian window, which sharpening shares. */
#pragma once

#include "ops/node.h"
#include "vec/vec.h"

PX_INLINE vw gaussian_column(const uint8_t *const in[7], size_t x, size_t radius) {
    const v8 centre = v8_load(in[radius] + x);
    const v8 above = v8_load(in[radius - 1] + x), below = v8_load(in[radius + 1] + x);
    if (radius == 1)
        return vw_mla_bytes(vw_add_bytes(above, below), centre, vfactor_make(2));
    const v8 top = v8_load(in[0] + x), bottom = v8_load(in[2 * radius] + x);
    if (radius == 2) {
        const vw sides =
            vw_add_dot_bytes(vw_add_bytes(top, bottom), above, below, vfactors_make(4, 4));
        return vw_mla_bytes(sides, centre, vfactor_make(6));
    }
    vw sum = vw_dot_bytes(top, bottom, vfactors_make(2, 2));
    sum = vw_add_dot_bytes(sum, v8_load(in[1] + x), v8_load(in[5] + x), vfactors_make(7, 7));
    sum = vw_add_dot_bytes(sum, above, below, vfactors_make(14, 14));
    return vw_mla_bytes(sum, centre, vfactor_make(18));
}

/* Fills the scratch row with the weighted sum of each column, from -radius on. */
PX_INLINE const uint16_t *gaussian_columns(const PxRows *rows, size_t radius) {
    const uint8_t *in[7] = {NULL};
    PX_UNROLL
    for (size_t i = 0; i <= 2 * radius; i++)
        in[i] = rows->in[i] - radius;
    uint16_t *columns = rows->scratch;
    for (size_t x = 0, count = rows->count; x <= count; x += VEC_BYTES)
        vw_store(columns + x, gaussian_column(in, x, radius));
    return columns;
}

/* Flat: 16 times the 3x3 blur. */
PX_INLINE vw gaussian3(vwindow window) {
    const vw centre = VW_AT(window, 1);
    return vw_add(vw_add(VW_AT(window, 0), VW_AT(window, 2)), vw_add(centre, centre));
}
