#include "image/colour.h"

PxColourSpace px_colour_space(pxl_matrix matrix, pxl_range range) {
    const double red = matrix == PXL_MATRIX_709 ? 0.2126 : 0.299;
    const double blue = matrix == PXL_MATRIX_709 ? 0.0722 : 0.114;
    const bool limited = range == PXL_RANGE_LIMITED;
    const double chroma_scale = limited ? 224.0 / 255 : 1;
    return (PxColourSpace){
        .red = red,
        .green = 1 - red - blue,
        .blue = blue,
        .black = limited ? 16 : 0,
        .luma_scale = limited ? 219.0 / 255 : 1,
        .u_scale = chroma_scale / (2 * (1 - blue)),
        .v_scale = chroma_scale / (2 * (1 - red)),
    };
}

void px_rgb_to_yuv(const PxColourSpace *space, const double rgb[3], double yuv[3]) {
    const double luma = space->red * rgb[0] + space->green * rgb[1] + space->blue * rgb[2];
    yuv[0] = space->black + space->luma_scale * luma;
    yuv[1] = 128 + space->u_scale * (rgb[2] - luma);
    yuv[2] = 128 + space->v_scale * (rgb[0] - luma);
}

void px_yuv_to_rgb(const PxColourSpace *space, const double yuv[3], double rgb[3]) {
    const double luma = (yuv[0] - space->black) / space->luma_scale;
    rgb[0] = luma + (yuv[2] - 128) / space->v_scale;
    rgb[2] = luma + (yuv[1] - 128) / space->u_scale;
    rgb[1] = (luma - space->red * rgb[0] - space->blue * rgb[2]) / space->green;
}
