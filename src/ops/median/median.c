#include "ops/median/median_rows.h"
#include "ops/op.h"

PX_KERNEL(median3, median3_rows, 1, 0);
PX_KERNEL(median5, median5_row, 1, 5);

static const PxParam params[] = {
    {"size", "the side of the window", "3", .min = 3, .max = 5, .step = 2},
};

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const uint32_t radius = px_unsigned(values, 0) / 2;
    px_picture_unpack(graph, picture);
    for (PxView *view = picture->view; view < picture->view + picture->view_count; view++) {
        PxNode *node = px_add_node(graph, radius == 1 ? &px_median3_kernel : &px_median5_kernel,
                                   view->row_bytes, view->height);
        node->group = radius == 1 ? 2 : 1;
        px_read_window(node, *view, radius);
        *view = px_write(graph, node, 8);
    }
    return PXL_OK;
}

const PxOp px_median_op = {
    "median", "The middle sample of a window: removes specks", params, PX_COUNT(params), 0, plan};
