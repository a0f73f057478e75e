#include <stdlib.h>

#include "ops/op.h"

static void sobel_row(const PxRows *rows) {
    const uint8_t *above = rows->in[0], *here = rows->in[1], *below = rows->in[2];
    uint8_t *out = rows->out[0];
    for (ptrdiff_t x = 0, count = (ptrdiff_t)rows->count; x < count; x++) {
        const int32_t falling = below[x + 1] - above[x - 1], rising = above[x + 1] - below[x - 1];
        const int32_t across = falling + rising + 2 * (here[x + 1] - here[x - 1]);
        const int32_t down = falling - rising + 2 * (below[x] - above[x]);
        out[x] = px_saturate(abs(across) + abs(down));
    }
}
PX_KERNEL(sobel, sobel_row, 1, 0);

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    (void)values;
    PX_TRY(px_picture_take_luma(graph, picture));
    picture->view[PX_Y] =
        px_view_of(px_add_filter(graph, &px_sobel_kernel, picture->view[PX_Y], 1)->out[0]);
    return PXL_OK;
}

const PxOp px_sobel_op = {"sobel", "Edge strength of the luma, as gray", NULL, 0, 0, plan};
