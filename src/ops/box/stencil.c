#include "ops/box/stencil.h"

#include <string.h>

#include "base/maths.h"

static void stencil_row(const PxRows *rows) {
    const uint8_t *in = rows->in[0], *mask = px_stencil_mask(rows), *ink = px_stencil_ink(rows);
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x++)
        out[x] = mask[x] ? ink[x] : in[x];
}
PX_KERNEL(stencil, stencil_row, 1, 0);

/* The rows of a view that hold any of the box. In interlaced 4:2:0 the fields take turns at the
 * chroma rows too, so each two of those belong to four rows of pixels. */
static void find_rows(const PxPicture *picture, uint32_t index, const PxBox *box,
                      uint32_t rows[2]) {
    const uint32_t shift = px_picture_is_chroma(picture, index) ? picture->chroma_shift_y : 0;
    const pxl_field field = picture->desc.field;
    const uint32_t paired = field == PXL_FIELD_TOP || field == PXL_FIELD_BOTTOM ? shift : 0;
    rows[0] = (uint32_t)box->top >> shift;
    rows[1] = px_shift_up((uint32_t)box->bottom, shift);
    /* A crop or a flip may have moved the pairs, so it allows for either place. */
    rows[0] -= PX_MIN(rows[0], paired);
    rows[1] = PX_MIN(rows[1] + paired, picture->view[index].height);
}

/* The bytes of a row that hold a box's whole cells, and those among them that hold the luma of a
 * pixel beside it. `spared` repeats `end`, which no mask covers for this box, where there is none.
 */
typedef struct Span {
    uint32_t start, end, spared[2];
} Span;

static Span find_span(const PxPicture *picture, uint32_t index, const PxBox *box) {
    const uint32_t left = (uint32_t)box->left, right = (uint32_t)box->right;
    const PxFormat *packed = px_format(picture->packed_as);
    const bool has_luma_pairs = packed && packed->packing == PX_PACKING_YUV422;
    const bool has_cells = has_luma_pairs || px_picture_is_chroma(picture, index);
    const uint32_t first = has_cells ? left & ~picture->chroma_shift_x : left;
    const uint32_t end = px_picture_row_bytes(picture, index, right);
    Span span = {px_picture_row_bytes(picture, index, first), end, {end, end}};
    if (has_luma_pairs && left % 2 != 0)
        span.spared[0] = span.start + packed->chroma_first;
    if (has_luma_pairs && right % 2 != 0 && right < picture->desc.width)
        span.spared[1] = end - 2 + packed->chroma_first;
    return span;
}

static void cover(uint8_t *mask, const Span *span) {
    const uint8_t before[2] = {mask[span->spared[0]], mask[span->spared[1]]};
    memset(mask + span->start, 255, span->end - span->start);
    mask[span->spared[0]] = before[0];
    mask[span->spared[1]] = before[1];
}

/* Gives each run of rows under the same boxes a mask of its own, and returns the bytes of them all.
 * `rows` has room for one more than the view's. */
static size_t place_masks(const PxPicture *picture, uint32_t index, const PxBox *boxes,
                          uint32_t count, size_t stride, int32_t *rows) {
    enum { BEGINS = 1 << 16, ENDS = 1 }; /* both are counted in one word */
    for (const PxBox *box = boxes; box < boxes + count; box++) {
        uint32_t range[2];
        find_rows(picture, index, box, range);
        rows[range[0]] += BEGINS;
        rows[range[1]] += ENDS;
    }
    size_t bytes = stride;
    for (int32_t y = 0, open = 0, offset = 0; y < (int32_t)picture->view[index].height; y++) {
        if (rows[y] != 0) {
            open += rows[y] / BEGINS - rows[y] % BEGINS;
            offset = open > 0 ? (int32_t)bytes : 0;
            bytes += open > 0 ? stride : 0;
        }
        rows[y] = offset;
    }
    return bytes;
}

PxNode *px_add_stencil(PxGraph *graph, PxPicture *picture, uint32_t index, const PxBox *boxes,
                       uint32_t count) {
    PxView *view = &picture->view[index];
    const size_t stride = px_round_up(view->row_bytes + 1, PX_STENCIL_BLOCK);
    int32_t *rows = px_graph_alloc(graph, view->height + 1, sizeof *rows);
    const size_t bytes = rows ? place_masks(picture, index, boxes, count, stride, rows) : 0;
    uint8_t *masks = px_graph_alloc(graph, 1, bytes);
    for (const PxBox *box = boxes; rows && masks && box < boxes + count; box++) {
        uint32_t range[2];
        find_rows(picture, index, box, range);
        const Span span = find_span(picture, index, box);
        for (size_t at = (size_t)rows[range[0]]; at <= (size_t)rows[range[1] - 1]; at += stride)
            cover(masks + at, &span);
    }
    PxNode *node = px_add_node(graph, &px_stencil_kernel, view->row_bytes, view->height);
    node->table[PX_STENCIL_ROWS] = (PxTable){rows, view->height * sizeof *rows};
    node->table[PX_STENCIL_MASK] = (PxTable){masks, bytes};
    px_read(node, *view, 8);
    *view = px_write(graph, node, 8);
    return node;
}
