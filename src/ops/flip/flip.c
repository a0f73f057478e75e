#include "image/mapping.h"
#include "ops/op.h"

static void mirror_row(const PxRows *rows) {
    const uint8_t *last = rows->in[0] + rows->node->width - 1 - rows->x;
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x++)
        out[x] = *(last - x);
}
PX_KERNEL(mirror, mirror_row, 1, 0);

static PxView mirror(PxGraph *graph, PxView view) {
    PxNode *node = px_add_filter(graph, &px_mirror_kernel, view, 0);
    node->in[0].access = PX_ACCESS_ROW;
    node->value[PX_MIRROR_LAST_COLUMN] = (int32_t)node->width - 1;
    return px_view_of(node->out[0]);
}

static pxl_siting mirrored(pxl_siting siting) {
    return (pxl_siting)(PXL_SITING_START + PXL_SITING_END - siting);
}

void px_picture_flip_horizontally(PxGraph *graph, PxPicture *picture) {
    pxl_desc *desc = &picture->desc;
    if (desc->width & picture->chroma_shift_x)
        px_picture_resample_chroma(graph, picture, 0, 0);
    px_picture_move_samples(graph, picture, mirror);
    desc->siting_x = mirrored(desc->siting_x);
    px_picture_move(picture, desc->width, desc->height, px_mapping_scale(-1, 1, desc->width, 0));
}

void px_picture_flip_vertically(PxGraph *graph, PxPicture *picture) {
    pxl_desc *desc = &picture->desc;
    if (desc->height & picture->chroma_shift_y)
        px_picture_resample_chroma(graph, picture, 0, 0);
    for (uint32_t i = 0; i < picture->view_count; i++)
        picture->view[i] = px_view_upside_down(picture->view[i]);
    desc->siting_y = mirrored(desc->siting_y);
    px_picture_move(picture, desc->width, desc->height, px_mapping_scale(1, -1, 0, desc->height));
}

static const PxParam params[] = {
    {"axis", "h exchanges left and right, v top and bottom", .words = "h|v"},
};

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    if (values->word == 0)
        px_picture_flip_horizontally(graph, picture);
    else
        px_picture_flip_vertically(graph, picture);
    return PXL_OK;
}

const PxOp px_flip_op = {"flip",
                         "Mirror",
                         params,
                         PX_COUNT(params),
                         PX_ONLY_MOVES | PX_SCALE_FREE | PX_TAKES_DEEP | PX_TAKES_MOSAIC,
                         plan};
