#include "ops/op.h"
#include "ops/planes/planes.h"

static const PxParam params[] = {
    {"exponent", "above 1 brightens; YUV keeps its chroma", .min = 0.05, .max = 20},
};

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    uint8_t *table = px_graph_alloc(graph, 256, 1);
    if (!table)
        return px_out_of_memory();
    for (int32_t level = 0; level < 256; level++)
        table[level] = px_saturate(px_round(255 * px_pow(level / 255.0, 1 / values->number[0])));
    px_picture_unpack(graph, picture);
    for (uint32_t i = 0; i < px_picture_colours(picture); i++)
        if (!px_picture_is_chroma(picture, i))
            picture->view[i] = px_lookup(graph, picture->view[i], table);
    return PXL_OK;
}

const PxOp px_gamma_op = {"gamma", "Apply a power curve", params, PX_COUNT(params), 0, plan};
