/* Every quarter turn is a transposition between vertical flips, which cost nothing. */
#include "ops/op.h"
#include "ops/planes/planes.h"

static void transpose_rows(const PxRows *rows) {
    for (size_t x = 0; x < rows->count; x++) {
        const uint8_t *in = rows->in[0] + (ptrdiff_t)x * rows->column_stride;
        for (size_t row = 0; row < PX_MAX_GROUP; row++)
            rows->out[row][x] = in[row];
    }
}
PX_KERNEL(transpose, transpose_rows, 1, 0);

static PxView transposed(PxGraph *graph, PxView view) {
    if (view.row_shift != 0) /* columns need a constant stride */
        view = px_copy(graph, view);
    PxNode *node = px_add_node(graph, &px_transpose_kernel, view.height, view.row_bytes);
    node->group = PX_MAX_GROUP;
    PxPort *port = px_read(node, view, 8);
    port->access = PX_ACCESS_COLUMNS;
    port->taps = 1;
    return px_write(graph, node, 8);
}

/* Half-width chroma ends at full size. Where samples just repeat, it turns first: repeating rows
 * is free, and repeating columns is not. */
static void transpose_samples(PxGraph *graph, PxPicture *picture) {
    const bool repeats = picture->chroma_shift_x > picture->chroma_shift_y &&
                         picture->desc.chroma == PXL_CHROMA_NEAREST;
    if (!repeats && picture->chroma_shift_x != picture->chroma_shift_y)
        px_picture_resample_chroma(graph, picture, 0, 0);
    px_picture_move_samples(graph, picture, transposed);
    if (!repeats)
        return;
    for (PxView *view = &picture->view[PX_U]; view <= &picture->view[PX_V]; view++)
        *view = px_view_double_rows(*view, picture->desc.width);
    picture->chroma_shift_x = 0;
    picture->desc.siting_x = PXL_SITING_CENTRE;
}

static void transpose(PxGraph *graph, PxPicture *picture) {
    transpose_samples(graph, picture);
    const pxl_desc before = picture->desc;
    picture->desc.siting_x = before.siting_y;
    picture->desc.siting_y = before.siting_x;
    px_picture_move(picture, before.height, before.width, (pxl_mapping){0, 1, 0, 1, 0, 0});
}

void px_picture_orient(PxGraph *graph, PxPicture *picture, uint32_t orientation) {
    enum { FLIP_FIRST = 1, MIRROR = 2, TRANSPOSE = 4, FLIP_LAST = 8 };
    static const uint8_t recipes[] = {
        [2] = MIRROR,
        [3] = FLIP_FIRST | MIRROR,
        [4] = FLIP_FIRST,
        [5] = TRANSPOSE,
        [6] = FLIP_FIRST | TRANSPOSE,
        [7] = FLIP_FIRST | TRANSPOSE | FLIP_LAST,
        [8] = TRANSPOSE | FLIP_LAST,
    };
    if (recipes[orientation] & FLIP_FIRST)
        px_picture_flip_vertically(graph, picture);
    if (recipes[orientation] & MIRROR)
        px_picture_flip_horizontally(graph, picture);
    if (recipes[orientation] & TRANSPOSE)
        transpose(graph, picture);
    if (recipes[orientation] & FLIP_LAST)
        px_picture_flip_vertically(graph, picture);
}

static const PxParam params[] = {
    {"degrees", "clockwise; the words mirror about a diagonal", .words = "transpose|transverse",
     .min = 0, .max = 270, .step = 90},
};

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    static const uint8_t orientations[] = {1, 6, 3, 8}, diagonals[] = {5, 7};
    px_picture_orient(graph, picture,
                      values->word >= 0 ? diagonals[values->word]
                                        : orientations[px_unsigned(values, 0) / 90]);
    return PXL_OK;
}

const PxOp px_rotate_op = {"rotate",
                           "Turn by a multiple of 90 degrees",
                           params,
                           PX_COUNT(params),
                           PX_ONLY_MOVES | PX_SCALE_FREE | PX_TAKES_DEEP | PX_TAKES_MOSAIC,
                           plan};
