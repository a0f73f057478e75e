/* The erode and dilate stages. */
#include "ops/morphology/extreme_rows.h"
#include "ops/op.h"

PX_KERNEL(extreme_down, extreme_down_rows, EXTREME_BLOCK, 0);
PX_KERNEL(extreme_across, extreme_across_row, 1, 1);

static PxView add_pass(PxGraph *graph, PxView view, bool across, uint32_t size, bool greatest) {
    PxNode *node = px_add_node(graph, across ? &px_extreme_across_kernel : &px_extreme_down_kernel,
                               view.row_bytes, view.height);
    node->shape[PX_EXTREME_SIZE] = (int32_t)size;
    node->shape[PX_EXTREME_GREATEST] = greatest;
    node->group = across ? 1 : 2;
    PxPort *port = px_read_window(node, view, across ? 0 : size / 2);
    port->left = port->right = across ? size / 2 : 0;
    /* A mirror would repeat only samples that the window holds anyway, and this costs less. */
    port->border = PX_BORDER_CLAMP;
    return px_write(graph, node, 8);
}

static pxl_status plan(PxGraph *graph, PxPicture *picture, uint32_t size, bool greatest) {
    if (size == 1)
        return PXL_OK;
    px_picture_unpack(graph, picture);
    for (PxView *view = picture->view; view < picture->view + picture->view_count; view++)
        *view =
            add_pass(graph, add_pass(graph, *view, false, size, greatest), true, size, greatest);
    return PXL_OK;
}

static pxl_status plan_erode(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    return plan(graph, picture, px_unsigned(values, 0), false);
}

static pxl_status plan_dilate(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    return plan(graph, picture, px_unsigned(values, 0), true);
}

static const PxParam params[] = {
    {"size", "the side of the window", "3", .min = 1, .max = 15, .step = 2},
};

const PxOp px_erode_op = {"erode", "The least sample of a window: shrinks what is bright",
                          params,  PX_COUNT(params),
                          0,       plan_erode};
const PxOp px_dilate_op = {"dilate", "The greatest sample of a window: grows what is bright",
                           params,   PX_COUNT(params),
                           0,        plan_dilate};
