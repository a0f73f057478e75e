#include "image/mapping.h"

#include <math.h>

pxl_mapping px_mapping_invalid(void) {
    return (pxl_mapping){NAN, NAN, NAN, NAN, NAN, NAN};
}

bool pxl_mapping_is_valid(pxl_mapping mapping) {
    const double determinant = mapping.xx * mapping.yy - mapping.xy * mapping.yx;
    return determinant != 0 && isfinite(determinant + mapping.x0 + mapping.y0);
}

void pxl_mapping_apply(pxl_mapping mapping, double *x, double *y) {
    if (!x || !y)
        return;
    const double mapped_x = mapping.xx * *x + mapping.xy * *y + mapping.x0;
    *y = mapping.yx * *x + mapping.yy * *y + mapping.y0;
    *x = mapped_x;
}

pxl_mapping px_mapping_chain(pxl_mapping first, pxl_mapping second) {
    pxl_mapping both = {
        .xx = second.xx * first.xx + second.xy * first.yx,
        .xy = second.xx * first.xy + second.xy * first.yy,
        .yx = second.yx * first.xx + second.yy * first.yx,
        .yy = second.yx * first.xy + second.yy * first.yy,
        .x0 = first.x0,
        .y0 = first.y0,
    };
    pxl_mapping_apply(second, &both.x0, &both.y0);
    return both;
}

pxl_mapping pxl_mapping_invert(pxl_mapping mapping) {
    const double determinant = mapping.xx * mapping.yy - mapping.xy * mapping.yx;
    const pxl_mapping unturn = {mapping.yy / determinant,  -mapping.xy / determinant, 0,
                                -mapping.yx / determinant, mapping.xx / determinant,  0};
    return px_mapping_chain(px_mapping_scale(1, 1, -mapping.x0, -mapping.y0), unturn);
}
