/* The tensor stage: RGB or gray as the input of a neural network. */
#include "image/desc.h"
#include "ops/op.h"
#include "ops/planes/planes.h"
#include "ops/tensor/elements.h"

enum { TYPE, LAYOUT, ORDER, MEAN, STD, SCALE, ZERO };
enum { U8, I8, F32 };
enum { RGB, BGR, GRAY };

static const PxParam params[] = {
    [TYPE] = {"type", "of the elements", "f32", .words = "u8|i8|f32"},
    [LAYOUT] = {"layout", "a plane for each channel, or interleaved", "nchw", .words = "nchw|nhwc"},
    [ORDER] = {"order", "of the channels; gray has one", "rgb", .words = "rgb|bgr|gray"},
    [MEAN] = {"mean", "is taken from v/255: one for all channels, or three in the tensor's order",
              "0", .form = "A/B/C (levels divided by 255)", .short_form = 1, .min = 0, .max = 1},
    [STD] = {"std", "then divides it: one for all channels, or three in the tensor's order", "1",
             .form = "A/B/C (levels divided by 255)", .short_form = 1, .min = 0.001, .max = 255},
    [SCALE] = {"scale", "the real value of one step of u8 or i8; by default 1/255", "", .min = 1e-6,
               .max = 1000},
    [ZERO] = {"zero", "the element that stands for 0; by default 0 for u8, -128 for i8", "",
              .min = -128, .max = 255, .step = 1},
};

static int32_t lowest_element(const PxValue *values) {
    return values[TYPE].word == I8 ? -128 : 0;
}

static pxl_status check_quantisation(const PxValue *values) {
    if (values[TYPE].word == F32 && (values[SCALE].present || values[ZERO].present))
        return px_fail(PXL_ERROR_USAGE,
                       "scale and zero quantise u8 and i8; leave them out for f32");
    const int32_t lowest = lowest_element(values), zero = (int32_t)values[ZERO].number[0];
    if (zero < lowest || zero > lowest + 255)
        return px_fail(PXL_ERROR_USAGE, "zero cannot be %d; for %s it takes %d to %d", zero,
                       lowest < 0 ? "i8" : "u8", lowest, lowest + 255);
    return PXL_OK;
}

static PxLine line_of(const PxValue *values, uint32_t channel) {
    const double mean = values[MEAN].number[channel % values[MEAN].count];
    double divisor = values[STD].number[channel % values[STD].count], zero = 0;
    if (values[TYPE].word != F32) {
        divisor *= values[SCALE].present ? values[SCALE].number[0] : 1.0 / 255;
        zero = values[ZERO].present ? values[ZERO].number[0] : lowest_element(values);
    }
    return (PxLine){1 / (255 * divisor), zero - mean / divisor};
}

static PxView to_elements(PxGraph *graph, PxView view, const PxValue *values, PxLine line) {
    return values[TYPE].word == F32 ? px_to_floats(graph, view, &line, false)
                                    : px_to_integers(graph, view, line, lowest_element(values));
}

static void make_planes(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    px_picture_unpack(graph, picture);
    const PxPicture rgb = *picture;
    for (uint32_t i = 0; i < 3; i++)
        picture->view[i] = to_elements(graph, rgb.view[values[ORDER].word ? PX_B - i : i], values,
                                       line_of(values, i));
}

/* Bytes are interleaved before they grow, and by the colour conversion itself if possible. */
static void make_interleaved(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const bool alike = values[MEAN].count == 1 && values[STD].count == 1;
    if (!alike && values[TYPE].word != F32) {
        make_planes(graph, picture, values);
        picture->view[0] = px_merge(graph, picture->view, 3);
        return;
    }
    const PxLine lines[3] = {line_of(values, 0), line_of(values, 1), line_of(values, 2)};
    px_picture_pack(graph, picture);
    picture->view[0] = alike ? to_elements(graph, picture->view[0], values, lines[0])
                             : px_to_floats(graph, picture->view[0], lines, true);
}

/* In full range, as the three channels of RGB are. */
static pxl_status make_gray(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    if (values[MEAN].count > 1 || values[STD].count > 1)
        return px_fail(PXL_ERROR_USAGE, "gray has one channel, so give one mean and one std");
    PX_TRY(px_picture_convert(graph, picture,
                              (PxConversion){PXL_FORMAT_GRAY, .range = PXL_RANGE_FULL}));
    picture->view[0] = to_elements(graph, picture->view[0], values, line_of(values, 0));
    return PXL_OK;
}

static pxl_status make_colour(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const PxConversion to = {values[ORDER].word == BGR ? PXL_FORMAT_BGR24 : PXL_FORMAT_RGB24};
    PX_TRY(px_picture_convert(graph, picture, to));
    if (values[LAYOUT].word != 0)
        make_interleaved(graph, picture, values);
    else
        make_planes(graph, picture, values);
    return PXL_OK;
}

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    PX_TRY(check_quantisation(values));
    const bool gray = values[ORDER].word == GRAY;
    PX_TRY(gray ? make_gray(graph, picture, values) : make_colour(graph, picture, values));
    static const pxl_format of_bytes[2][2] = {{PXL_FORMAT_U8_NCHW, PXL_FORMAT_U8_NHWC},
                                              {PXL_FORMAT_U8_NCHW_GRAY, PXL_FORMAT_U8_NHWC_GRAY}};
    picture->packed_as = picture->desc.format =
        (pxl_format)((int32_t)of_bytes[gray][values[LAYOUT].word] + values[TYPE].word);
    picture->view_count = pxl_format_get(picture->desc.format)->planes;
    picture->desc = px_desc_resolve(&picture->desc);
    return PXL_OK;
}

const PxOp px_tensor_op = {"tensor", "RGB or gray as the input of a neural network; the last stage",
                           params,   PX_COUNT(params),
                           0,        plan};
