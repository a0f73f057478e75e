#include "ops/sobel/sobel.h"

#include <stdlib.h>

#include "ops/op.h"

static void sobel_row(const PxRows *rows) {
    const uint8_t *above = rows->in[0], *here = rows->in[1], *below = rows->in[2];
    const bool masks = rows->node->shape[PX_SOBEL_MASKS];
    const int32_t level = rows->node->value[PX_SOBEL_HALF_LEVEL];
    uint8_t *out = rows->out[0];
    for (ptrdiff_t x = 0, count = (ptrdiff_t)rows->count; x < count; x++) {
        const int32_t falling = below[x + 1] - above[x - 1], rising = above[x + 1] - below[x - 1];
        const int32_t across = falling + rising + 2 * (here[x + 1] - here[x - 1]);
        const int32_t down = falling - rising + 2 * (below[x] - above[x]);
        const int32_t strength = abs(across) + abs(down);
        out[x] = px_saturate(masks ? 255 * (strength > 2 * level) : strength);
    }
}
PX_KERNEL(sobel, sobel_row, 1, 0);

bool px_fuse_sobel_threshold(PxGraph *graph, PxView *luma, uint32_t level) {
    const PxNode *plain = px_sole_producer(luma, 1);
    if (!graph->fuse || !plain || plain->kernel != &px_sobel_kernel || plain->shape[PX_SOBEL_MASKS])
        return false;
    PxNode *node = px_add_filter(graph, &px_sobel_kernel, plain->in[0].view, 1);
    node->stage = "sobel+threshold";
    node->shape[PX_SOBEL_MASKS] = true;
    node->value[PX_SOBEL_HALF_LEVEL] = level < 255 ? (int32_t)level / 2 : INT16_MAX;
    *luma = px_view_of(node->out[0]);
    return true;
}

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    (void)values;
    PX_TRY(px_picture_take_luma(graph, picture));
    picture->view[PX_Y] =
        px_view_of(px_add_filter(graph, &px_sobel_kernel, picture->view[PX_Y], 1)->out[0]);
    return PXL_OK;
}

const PxOp px_sobel_op = {"sobel", "Edge strength of the luma, as gray", NULL, 0, 0, plan};
