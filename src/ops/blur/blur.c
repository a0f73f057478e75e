#include "ops/op.h"

/* By radius, from the centre outwards. They sum to 4, 16 and 64, so a column's sum fits 14 bits
 * and the whole window's 20. */
static const int32_t weights[4][4] = {[1] = {2, 1}, [2] = {6, 4, 1}, [3] = {18, 14, 7, 2}};

PX_INLINE void blur_as(const PxRows *rows, ptrdiff_t radius) {
    const int32_t *weight = weights[radius];
    const ptrdiff_t count = (ptrdiff_t)rows->count;
    const uint8_t *const *centre = rows->in + radius;
    uint16_t *columns = (uint16_t *)rows->scratch + radius;
    for (ptrdiff_t x = -radius; x < count + radius; x++) {
        int32_t sum = weight[0] * centre[0][x];
        PX_UNROLL
        for (ptrdiff_t i = 1; i <= radius; i++)
            sum += weight[i] * (centre[-i][x] + centre[i][x]);
        columns[x] = (uint16_t)sum;
    }
    uint8_t *out = rows->out[0];
    for (ptrdiff_t x = 0; x < count; x++) {
        int32_t sum = weight[0] * columns[x] + (1 << (4 * radius - 1));
        PX_UNROLL
        for (ptrdiff_t i = 1; i <= radius; i++)
            sum += weight[i] * (columns[x - i] + columns[x + i]);
        out[x] = (uint8_t)(sum >> (4 * radius));
    }
}

/* The one shape is the radius, and the one value the centre's weight. */
static void blur_row(const PxRows *rows) {
    if (rows->node->shape[PX_BLUR_RADIUS] == 1)
        blur_as(rows, 1);
    else if (rows->node->shape[PX_BLUR_RADIUS] == 2)
        blur_as(rows, 2);
    else
        blur_as(rows, 3);
}
PX_KERNEL(blur, blur_row, 1, sizeof(uint16_t));

static const PxParam params[] = {
    {"size", "the side of the window", "3", .min = 3, .max = 7, .step = 2},
};

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const uint32_t radius = px_unsigned(values, 0) / 2;
    px_picture_unpack(graph, picture);
    for (uint32_t i = 0; i < picture->view_count; i++) {
        PxNode *node = px_add_filter(graph, &px_blur_kernel, picture->view[i], radius);
        node->shape[PX_BLUR_RADIUS] = (int32_t)radius;
        node->value[PX_BLUR_CENTRE_WEIGHT] = weights[radius][0];
        picture->view[i] = px_view_of(node->out[0]);
    }
    return PXL_OK;
}

const PxOp px_blur_op = {"blur", "Gaussian blur", params, PX_COUNT(params), 0, plan};
