/* Rows are only ever mixed with rows, so packed frames stay packed. */
#include "ops/op.h"

enum { BOB, BLEND };

/* The ports are the rows above and below, and for a blend the row itself. The one shape is the
 * method. */
static void deinterlace_row(const PxRows *rows) {
    const uint8_t *above = rows->in[0], *below = rows->in[1];
    const uint8_t *here = rows->node->shape[PX_DEINTERLACE_METHOD] == BLEND ? rows->in[2] : NULL;
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x++) {
        const int32_t sum = above[x] + below[x];
        out[x] = (uint8_t)(here ? (sum + 2 * here[x] + 2) >> 2 : (sum + 1) >> 1);
    }
}
PX_KERNEL(deinterlace, deinterlace_row, 1, 0);

/* How the two fields lie in one plane. In 4:2:0 the rows of chroma take turns as those of luma do.
 */
typedef struct Fields {
    uint32_t height;
    uint32_t first; /* the parity of the rows of the earlier field */
    bool sequential;
} Fields;

/* Where row y of the woven plane is stored. A mirror keeps a row in its field. */
static int32_t stored_row(Fields fields, int32_t y) {
    const uint32_t row = px_border_index(PX_BORDER_MIRROR, y, fields.height);
    const uint32_t first_rows = (fields.height + 1 - fields.first) / 2;
    if (!fields.sequential)
        return (int32_t)row;
    return (int32_t)(row / 2 + (row % 2 == fields.first ? 0 : first_rows));
}

static PxView add_plane(PxGraph *graph, PxView view, Fields fields, int32_t method) {
    static const int32_t offsets[] = {-1, 1, 0};
    PxNode *node = px_add_node(graph, &px_deinterlace_kernel, view.row_bytes, view.height);
    node->shape[PX_DEINTERLACE_METHOD] = method;
    for (size_t port = 0; port < (method == BLEND ? 3U : 2U); port++) {
        int32_t *rows = px_graph_alloc(graph, view.height, sizeof *rows);
        for (uint32_t y = 0; rows && y < view.height; y++) {
            const bool kept = method == BOB && y % 2 == fields.first;
            rows[y] = stored_row(fields, (int32_t)y + (kept ? 0 : offsets[port]));
        }
        px_read(node, view, 8)->first_rows = rows;
    }
    return px_write(graph, node, 8);
}

static const PxParam params[] = {
    {"method", "bob keeps the earlier field; blend mixes both", "bob", .words = "bob|blend"},
};

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const pxl_field field = picture->desc.field;
    const bool sequential = field == PXL_FIELD_SEQ_TOP || field == PXL_FIELD_SEQ_BOTTOM;
    const bool bottom_first = field == PXL_FIELD_BOTTOM || field == PXL_FIELD_SEQ_BOTTOM;
    const int32_t top = field == PXL_FIELD_NONE ? 0 : px_picture_top_row(picture);
    if (sequential && (top != 0 || picture->desc.height != graph->input.height))
        return px_fail(PXL_ERROR_USAGE, "an earlier stage moved the rows of the two sequential "
                                        "fields; put deinterlace first");
    if (top < 0)
        px_graph_note(graph,
                      "deinterlace: an earlier stage mixed the fields; put deinterlace first");

    if (px_picture_has_bit_fields(picture))
        px_picture_unpack(graph, picture);
    for (uint32_t i = 0; i < picture->view_count; i++) {
        const uint32_t shift = px_picture_is_chroma(picture, i) ? picture->chroma_shift_y : 0;
        const uint32_t first = (((uint32_t)PX_MAX(top, 0) >> shift) + bottom_first) % 2;
        const Fields fields = {picture->view[i].height, first, sequential};
        picture->view[i] = add_plane(graph, picture->view[i], fields, values->word);
    }
    picture->desc.field = PXL_FIELD_NONE;
    return PXL_OK;
}

const PxOp px_deinterlace_op = {
    "deinterlace", "One progressive frame from two fields", params, PX_COUNT(params), 0, plan};
