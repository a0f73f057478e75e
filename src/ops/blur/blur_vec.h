/* A Gaussian window that slides along a row in registers. Sharpening shares it. */
#pragma once

#include "graph/node.h"
#include "vec/vec.h"

typedef struct Gaussian {
    const uint8_t *in[7];
    vw columns; /* the weighted sum of each column, from -radius on */
} Gaussian;

PX_INLINE vw next_columns(const uint8_t *in[7], size_t radius) {
    const v8 centre = v8_next(&in[radius]);
    const v8 above = v8_next(&in[radius - 1]), below = v8_next(&in[radius + 1]);
    if (radius == 1)
        return vw_add_multiple(vw_add_bytes(above, below), centre, 2);
    const v8 top = v8_next(&in[0]), bottom = v8_next(&in[2 * radius]);
    if (radius == 2) {
        const vw sides =
            vw_add_dot_bytes(vw_add_bytes(top, bottom), above, below, vfactors_make(4, 4));
        return vw_add_multiple(sides, centre, 6);
    }
    vw sum = vw_dot_bytes(top, bottom, vfactors_make(2, 2));
    sum = vw_add_dot_bytes(sum, v8_next(&in[1]), v8_next(&in[5]), vfactors_make(7, 7));
    sum = vw_add_dot_bytes(sum, above, below, vfactors_make(14, 14));
    return vw_add_multiple(sum, centre, 18);
}

PX_INLINE void gaussian_start(Gaussian *gaussian, const PxRows *rows, size_t radius) {
    PX_UNROLL
    for (size_t i = 0; i <= 2 * radius; i++)
        gaussian->in[i] = rows->in[i] - radius;
    gaussian->columns = next_columns(gaussian->in, radius);
}

/* The columns of the next VEC_BYTES pixels: `first` at offset 0, and the window for the rest. */
PX_INLINE vwindow gaussian_slide(Gaussian *gaussian, size_t radius, vw *first) {
    *first = gaussian->columns;
    gaussian->columns = next_columns(gaussian->in, radius);
    return vwindow_make(*first, gaussian->columns);
}

/* 16 times the 3x3 blur. */
PX_INLINE vw gaussian3(vw first, vwindow window) {
    const vw centre = VW_AT(window, 1);
    return vw_add(vw_add(first, VW_AT(window, 2)), vw_add(centre, centre));
}

/* The 7x7 blur. Two columns add up to at most 32640. */
PX_INLINE v8 gaussian7(vw first, vwindow window) {
    vacc sum = vacc_add_dot(vacc_splat(2048), vw_add(first, VW_AT(window, 6)),
                            vw_add(VW_AT(window, 1), VW_AT(window, 5)), vweights_make(2, 7));
    sum = vacc_add_dot(sum, vw_add(VW_AT(window, 2), VW_AT(window, 4)), VW_AT(window, 3),
                       vweights_make(14, 18));
    return v8_narrow(vw_narrow_sums(sum, 12));
}
