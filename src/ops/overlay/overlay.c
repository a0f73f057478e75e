/* The overlay stage. The still is converted to the frame's colours and packing once, so a frame
 * costs one blend of bytes. */
#include <stdio.h>
#include <string.h>

#include "graph/files.h"
#include "ops/op.h"
#include "ops/overlay/band.h"
#include "ops/overlay/blend.h"

static void blend_row(const PxRows *rows) {
    const uint8_t *in = rows->in[0], *ink = rows->in[1], *alpha = rows->in[2];
    uint8_t *out = rows->out[0];
    if (!px_blend_marks(rows)) {
        memcpy(out, in, rows->count);
        return;
    }
    for (size_t x = 0, count = rows->count; x < count; x++)
        out[x] = (uint8_t)((in[x] * (255 - alpha[x]) + ink[x] * alpha[x] + 127) / 255);
}
PX_KERNEL(blend, blend_row, 1, 0);

static void add_blend(PxGraph *graph, PxView *view, const PxOverlayRows *band,
                      const uint8_t *memory) {
    PxNode *node = px_add_node(graph, &px_blend_kernel, view->row_bytes, view->height);
    node->value[PX_BLEND_TOP] = (int32_t)band->top;
    node->value[PX_BLEND_ROWS] = (int32_t)band->rows;
    node->table[PX_BLEND_MARKS] =
        (PxTable){memory + band->marks, band->rows * px_blend_blocks(view->row_bytes)};
    px_read(node, *view, 8);
    for (size_t i = 0; i < 2; i++)
        px_read_lower(graph, node,
                      px_constant_plane(graph, memory + (i == 0 ? band->ink : band->alpha),
                                        view->row_bytes, band->rows, (ptrdiff_t)view->row_bytes),
                      band->top);
    *view = px_write(graph, node, 8);
}

enum { PICTURE, AT, OPACITY };

static const PxParam params[] = {
    [PICTURE] = {"picture", "any still; a PNG or PAM may have alpha", .kind = PX_PARAM_STILL},
    [AT] = {"at", "its top-left corner; negative numbers count from the right and the bottom",
            "0/0", .form = "X/Y", .min = -PXL_MAX_SIDE, .max = PXL_MAX_SIDE, .step = 1},
    [OPACITY] = {"opacity", "multiplies its alpha", "1", .min = 0, .max = 1},
};

/* Where the still starts. As for a caption, -1 puts its far edge on the frame's. */
static int32_t place(int32_t at, uint32_t still, uint32_t frame) {
    return at < 0 ? (int32_t)frame + at + 1 - (int32_t)still : at;
}

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const pxl_frame *still = NULL;
    PX_TRY(px_graph_still(graph, values[PICTURE].file, &still));
    const pxl_desc *frame = &picture->desc;
    const int32_t width = (int32_t)frame->width, height = (int32_t)frame->height;
    const int32_t x = px_whole(&values[AT], 0), y = px_whole(&values[AT], 1);
    if (x >= width || x < -width || y >= height || y < -height) {
        px_graph_note(graph, "overlay: at=%d/%d is outside the %dx%d frame, so nothing is drawn", x,
                      y, width, height);
        return PXL_OK;
    }
    if (px_picture_has_bit_fields(picture))
        px_picture_unpack(graph, picture);
    PxOverlayBand band = {picture, place(x, still->desc.width, frame->width),
                          place(y, still->desc.height, frame->height), values[OPACITY].number[0]};

    char key[128]; /* all that the band depends on */
    (void)snprintf(key, sizeof key, "band %u %u %u %u %u %u %u %d %d %d %d %a", frame->format,
                   picture->packed_as, picture->view_count, picture->chroma_shift_x,
                   picture->chroma_shift_y, frame->matrix, frame->range, width, height, band.x,
                   band.y, band.opacity);
    const PxDerivation painting = {key, PXL_FORMAT_RGBA, px_lay_out_band(&band, still->desc.height),
                                   px_paint_band, &band};
    const void *memory = NULL;
    PX_TRY(px_graph_derive(graph, values[PICTURE].file, &painting, &memory));
    for (uint32_t i = 0; i < picture->view_count; i++)
        add_blend(graph, &picture->view[i], &band.view[i], memory);
    return PXL_OK;
}

const PxOp px_overlay_op = {
    "overlay", "Lay a picture over the frame, by its alpha", params, PX_COUNT(params), 0, plan};
