/* The real-number relation between RGB and YUV for each matrix and range. */
#pragma once

#include "pixlane.h"

/* With L = red R + green G + blue B:
 *   Y = black + luma_scale L,  U = 128 + u_scale (B - L),  V = 128 + v_scale (R - L). */
typedef struct PxColourSpace {
    double red, green, blue;
    double black, luma_scale, u_scale, v_scale;
} PxColourSpace;

PxColourSpace px_colour_space(pxl_matrix matrix, pxl_range range);

/* Neither rounds nor clips. */
void px_rgb_to_yuv(const PxColourSpace *space, const double rgb[3], double yuv[3]);
void px_yuv_to_rgb(const PxColourSpace *space, const double yuv[3], double rgb[3]);
