#include "ops/op.h"
#include "ops/sobel/sobel.h"

/* The one value is the level. */
static void threshold_row(const PxRows *rows) {
    const int32_t level = rows->node->value[PX_THRESHOLD_LEVEL];
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x++)
        out[x] = in[x] > level ? 255 : 0;
}
PX_POINT_KERNEL(threshold, threshold_row, 1);

static const PxParam params[] = {
    {"level", "luma above it becomes 255, the rest 0", .min = 0, .max = 255, .step = 1},
};

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    PX_TRY(px_picture_take_luma(graph, picture));
    if (px_fuse_sobel_threshold(graph, &picture->view[PX_Y], px_unsigned(values, 0)))
        return PXL_OK;
    PxNode *node = px_add_filter(graph, &px_threshold_kernel, picture->view[PX_Y], 0);
    node->value[PX_THRESHOLD_LEVEL] = px_whole(values, 0);
    picture->view[PX_Y] = px_view_of(node->out[0]);
    return PXL_OK;
}

const PxOp px_threshold_op = {
    "threshold", "Black and white by luma, as gray", params, PX_COUNT(params), 0, plan};
