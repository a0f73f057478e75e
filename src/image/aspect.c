#include "image/aspect.h"

#include "base/maths.h"
#include "base/pace.h"

/* A side is rounded by up to a pixel. In a frame smaller than this, that is a real stretch. */
enum { LEAST_ROUNDED_SIDE = 32 };

/* By its continued fraction. */
pxl_ratio px_aspect_near(double aspect) {
    pxl_ratio before = {0, 1}, best = {1, 0};
    for (double rest = aspect; rest <= UINT16_MAX;) {
        const uint32_t whole = (uint32_t)(rest + 1e-7);
        const pxl_ratio next = {whole * best.numerator + before.numerator,
                                whole * best.denominator + before.denominator};
        if (next.numerator > UINT16_MAX || next.denominator > UINT16_MAX)
            break;
        before = best;
        best = next;
        rest = 1 / PX_MAX(rest - whole, 1e-9);
    }
    return best;
}

pxl_ratio px_aspect_after(pxl_ratio aspect, uint32_t orientation, const pxl_mapping *mapping,
                          const pxl_desc *result) {
    /* Square pixels are stretched to be seen so, and a player must not undo that. */
    if (!px_ratio_is_known(aspect) || aspect.numerator == aspect.denominator)
        return aspect;
    const bool turned = mapping->xx == 0;
    if (turned != (orientation >= 5))
        aspect = (pxl_ratio){aspect.denominator, aspect.numerator};
    if (!turned && (mapping->xy != 0 || mapping->yx != 0)) /* no stretch along the axes */
        return aspect;
    const double stretch = px_abs(turned ? mapping->yx / mapping->xy : mapping->yy / mapping->xx);
    const uint32_t side = PX_MIN(result->width, result->height);
    const double rounding = 1.0 / PX_MAX(side, (uint32_t)LEAST_ROUNDED_SIDE);
    const double exact = stretch * aspect.numerator / aspect.denominator;
    if (px_abs(stretch - 1) <= rounding)
        return aspect;
    return px_aspect_near(px_abs(exact - 1) <= rounding ? 1 : exact);
}
