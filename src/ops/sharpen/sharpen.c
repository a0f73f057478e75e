#include "ops/op.h"

static int32_t column(const PxRows *rows, ptrdiff_t x) {
    return rows->in[0][x] + 2 * rows->in[1][x] + rows->in[2][x];
}

/* The one value is the amount in Q11. The detail is Q7 within +-24480, and the result Q3. */
static void sharpen_row(const PxRows *rows) {
    const int32_t amount = rows->node->value[PX_SHARPEN_AMOUNT];
    for (ptrdiff_t x = 0; x < (ptrdiff_t)rows->count; x++) {
        const int32_t sample = rows->in[1][x];
        const int32_t blurred = column(rows, x - 1) + 2 * column(rows, x) + column(rows, x + 1);
        const int32_t detail = (16 * sample - blurred) * 8;
        rows->out[0][x] = px_saturate((8 * sample + px_mul_q15(detail, amount) + 4) >> 3);
    }
}
PX_KERNEL(sharpen, sharpen_row, 1, 0);

static const PxParam params[] = {
    {"amount", "how much of the detail is added", "1", .min = 0, .max = 15},
};

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    px_picture_unpack(graph, picture);
    for (uint32_t i = 0; i < picture->view_count; i++) {
        PxNode *node = px_add_filter(graph, &px_sharpen_kernel, picture->view[i], 1);
        node->value[PX_SHARPEN_AMOUNT] = px_round(values->number[0] * 2048);
        picture->view[i] = px_view_of(node->out[0]);
    }
    return PXL_OK;
}

const PxOp px_sharpen_op = {"sharpen", "Unsharp mask over 3x3 pixels", params, PX_COUNT(params), 0,
                            plan};
