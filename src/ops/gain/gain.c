#include "image/colour.h"
#include "ops/op.h"
#include "ops/planes/planes.h"

enum { GAIN, OFFSET };

static const PxParam params[] = {
    [GAIN] = {"factor", "multiplies each sample; YUV about black and neutral", "1", .min = -32,
              .max = 32},
    [OFFSET] = {"offset", "is then added to luma, or to red, green and blue", "0", .min = -2048,
                .max = 2048},
};

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const double gain = values[GAIN].number[0];
    const bool yuv = px_picture_family(picture) == PXL_FAMILY_YUV;
    const double black = yuv ? px_colour_space(picture->desc.matrix, picture->desc.range).black : 0;
    px_picture_unpack(graph, picture);
    for (uint32_t i = 0; i < px_picture_colours(picture); i++) {
        const double offset = px_picture_is_chroma(picture, i)
                                  ? 128 * (1 - gain)
                                  : black * (1 - gain) + values[OFFSET].number[0];
        picture->view[i] = px_levels(graph, picture->view[i], gain, offset);
    }
    return PXL_OK;
}

const PxOp px_gain_op = {"gain", "Scale and shift the levels", params, PX_COUNT(params), 0, plan};
