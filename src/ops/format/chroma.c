/* Chroma from one subsampling to another. */
#include "base/maths.h"
#include "ops/format/colour_kernels.h"
#include "ops/planes/planes.h"

static void average_row(const PxRows *rows) {
    const size_t halves = (size_t)rows->node->shape[PX_SHAPE_HALVES];
    const uint8_t *top = rows->in[0], *bottom = rows->in[rows->node->in[0].taps - 1];
    for (size_t x = 0; x < rows->count; x++) {
        const size_t at = x << halves;
        rows->out[0][x] =
            (uint8_t)((top[at] + top[at + halves] + bottom[at] + bottom[at + halves] + 2) >> 2);
    }
}
PX_PLACELESS_KERNEL(average_chroma, average_row, 1);

/* Two output samples for each pixel of the node; the sums are at most 4088. */
static void double_row(const PxRows *rows) {
    const int32_t *k = rows->node->value;
    const uint8_t *own = NULL, *neighbour = NULL;
    const int32_t weight = px_chroma_neighbour(rows, &own, &neighbour);
    uint8_t *out = rows->out[0];
    for (ptrdiff_t x = 0; x < (ptrdiff_t)rows->count; x++) {
        const int32_t left = own[x - 1] * (4 - weight) + neighbour[x - 1] * weight;
        const int32_t here = own[x] * (4 - weight) + neighbour[x] * weight;
        const int32_t right = own[x + 1] * (4 - weight) + neighbour[x + 1] * weight;
        out[2 * x] = (uint8_t)((4 * here + (left - here) * k[PX_FROM_LEFT] + k[PX_EVEN_BIAS]) >> 4);
        out[2 * x + 1] =
            (uint8_t)((4 * here + (right - here) * k[PX_FROM_RIGHT] + k[PX_ODD_BIAS]) >> 4);
    }
}
PX_KERNEL(double_chroma, double_row, 1, 0);

PxNode *px_add_cell_node(PxGraph *graph, const PxKernel *kernel, const PxView *views,
                         uint32_t count, uint32_t shift_x, uint32_t shift_y) {
    const uint32_t width = views[0].row_bytes;
    PxNode *node = px_add_node(graph, kernel, px_shift_up(width, shift_x),
                               px_shift_up(views[0].height, shift_y));
    node->shape[PX_SHAPE_HALVES] = (int32_t)shift_x;
    for (uint32_t i = 0; i < count; i++) {
        PxPort *port = px_read(node, views[i], 8U << shift_x);
        port->taps = 1U << shift_y;
        port->step = 1 << shift_y;
        port->right = width & shift_x;
        port->border = PX_BORDER_CLAMP;
    }
    return node;
}

/* The quarters that an even sample takes from the cell before it. An odd one takes what is left of
 * two from the cell after it. */
static int32_t share_of_previous(pxl_siting siting) {
    return (int32_t)siting - PXL_SITING_START;
}

static PxView interpolate_rows(PxGraph *graph, PxView view, const pxl_desc *desc) {
    int32_t *first_rows = px_graph_alloc(graph, desc->height, sizeof *first_rows);
    int16_t *weights = px_graph_alloc(graph, desc->height, 2 * sizeof *weights);
    const int32_t from_above = share_of_previous(desc->siting_y);
    for (size_t y = 0; first_rows && weights && y < desc->height; y++) {
        first_rows[y] = ((int32_t)y - 1) >> 1;
        weights[2 * y + 1] = (int16_t)(64 * ((y % 2 ? 2 : 4) - from_above));
        weights[2 * y] = (int16_t)(256 - weights[2 * y + 1]);
    }
    return px_blend_rows(graph, view, desc->height, first_rows, weights);
}

static PxView interpolate_columns(PxGraph *graph, PxView view, const pxl_desc *desc,
                                  bool rows_too) {
    if (rows_too)
        view = px_view_double_rows(view, desc->height);
    PxNode *node = px_add_node(graph, &px_double_chroma_kernel, view.row_bytes, view.height);
    PxPort *port = px_read_window(node, view, rows_too);
    port->left = port->right = 1;
    port->border = PX_BORDER_CLAMP;
    int32_t *k = node->value;
    k[PX_FROM_LEFT] = share_of_previous(desc->siting_x);
    k[PX_FROM_RIGHT] = 2 - k[PX_FROM_LEFT];
    k[PX_FROM_ABOVE] = share_of_previous(desc->siting_y);
    k[PX_FROM_BELOW] = 2 - k[PX_FROM_ABOVE];
    /* Ties round as libjpeg's do, alternately up and down. */
    k[PX_EVEN_BIAS] = rows_too ? 8 : 4;
    k[PX_ODD_BIAS] = rows_too ? 7 : 8;
    return px_write(graph, node, 16);
}

static PxView upsample(PxGraph *graph, PxView view, const pxl_desc *desc, bool columns, bool rows) {
    if (desc->chroma == PXL_CHROMA_LINEAR) {
        view = columns ? interpolate_columns(graph, view, desc, rows)
                       : interpolate_rows(graph, view, desc);
    } else {
        if (columns)
            view = px_merge(graph, (const PxView[]){view, view}, 2);
        if (rows)
            view = px_view_double_rows(view, desc->height);
    }
    if (columns)
        view.row_bytes = desc->width;
    return view;
}

void px_picture_resample_chroma(PxGraph *graph, PxPicture *picture, uint32_t shift_x,
                                uint32_t shift_y) {
    px_picture_unpack(graph, picture);
    if (px_picture_family(picture) != PXL_FAMILY_YUV)
        return;
    const bool finer_x =
        shift_x<picture->chroma_shift_x, coarser_x = shift_x> picture->chroma_shift_x;
    const bool finer_y =
        shift_y<picture->chroma_shift_y, coarser_y = shift_y> picture->chroma_shift_y;
    for (PxView *view = &picture->view[PX_U]; view <= &picture->view[PX_V]; view++) {
        if (finer_x || finer_y)
            *view = upsample(graph, *view, &picture->desc, finer_x, finer_y);
        if (coarser_x || coarser_y)
            *view = px_write(
                graph,
                px_add_cell_node(graph, &px_average_chroma_kernel, view, 1, coarser_x, coarser_y),
                8);
    }
    if (finer_x || coarser_x)
        picture->desc.siting_x = PXL_SITING_CENTRE;
    if (finer_y || coarser_y)
        picture->desc.siting_y = PXL_SITING_CENTRE;
    picture->chroma_shift_x = shift_x;
    picture->chroma_shift_y = shift_y;
}
