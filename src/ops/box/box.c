/* The box stage: which rectangles are covered, and with what. */
#include "ops/box/stencil.h"
#include "ops/op.h"
#include "ops/resize/passes.h"

enum { BOXES, COLOR, LINE, PIXELATE };

static const PxParam params[] = {
    [BOXES] = {"boxes", "the size and top-left corner of each", "none", .kind = PX_PARAM_BOXES},
    [COLOR] = {"color", "of the boxes or their outlines", "000000", .kind = PX_PARAM_COLOUR},
    [LINE] = {"line", "the width of an outline, which lies inside its box; 0 fills it", "0",
              .max = PXL_MAX_SIDE, .step = 1},
    [PIXELATE] = {"pixelate", "fills with the means of squares of this side, not a colour", "",
                  .min = 2, .max = 256, .step = 1},
};

static bool is_empty(const PxBox *box) {
    return box->left >= box->right || box->top >= box->bottom;
}

/* A mask that was meant for another frame would leave something in view. */
static pxl_status check_mask(const PxBox *box, const pxl_desc *frame) {
    if (!is_empty(box) && box->left >= 0 && box->top >= 0 && box->right <= (int32_t)frame->width &&
        box->bottom <= (int32_t)frame->height)
        return PXL_OK;
    return px_fail(PXL_ERROR_USAGE,
                   "%dx%d%+d%+d %s the %ux%u frame; it may be a privacy mask, so only an outline "
                   "(:line=N) is clipped",
                   box->right - box->left, box->bottom - box->top, box->left, box->top,
                   is_empty(box) ? "covers nothing of" : "reaches outside", frame->width,
                   frame->height);
}

/* Adds what the frame shows of the box's four sides. */
static PxBox *add_outline(PxBox box, int32_t line, const pxl_desc *frame, PxBox *next) {
    const PxBox sides[] = {{box.left, box.top, box.right, PX_MIN(box.top + line, box.bottom)},
                           {box.left, PX_MAX(box.bottom - line, box.top), box.right, box.bottom},
                           {box.left, box.top, PX_MIN(box.left + line, box.right), box.bottom},
                           {PX_MAX(box.right - line, box.left), box.top, box.right, box.bottom}};
    for (const PxBox *side = sides; side < sides + PX_COUNT(sides); side++) {
        *next = (PxBox){PX_MAX(side->left, 0), PX_MAX(side->top, 0),
                        PX_MIN(side->right, (int32_t)frame->width),
                        PX_MIN(side->bottom, (int32_t)frame->height)};
        next += !is_empty(next);
    }
    return next;
}

static void paint(PxGraph *graph, PxPicture *picture, const PxBox *boxes, uint32_t count,
                  const double rgb[3]) {
    uint8_t *inks[PXL_MAX_PLANES];
    for (uint32_t i = 0; i < picture->view_count; i++) {
        const size_t bytes = px_round_up(picture->view[i].row_bytes, PX_STENCIL_BLOCK);
        inks[i] = px_graph_alloc(graph, 1, bytes);
        px_add_stencil(graph, picture, i, boxes, count)->table[PX_STENCIL_INK] =
            (PxTable){inks[i], bytes};
    }
    uint8_t levels[PXL_MAX_PLANES];
    px_picture_levels(picture, rgb, levels);
    PxComponent components[PXL_MAX_PLANES];
    const uint32_t component_count = px_picture_components(picture, components);
    for (uint32_t i = 0; i < component_count && !graph->out_of_memory; i++) {
        const PxComponent *own = &components[i];
        for (uint32_t x = own->offset; x < picture->view[own->view].row_bytes; x += own->step)
            inks[own->view][x] = levels[i];
    }
}

/* One axis of a view, in squares. The samples past the last whole square take its mean: one of
 * their own could be a single pixel's. For the same reason a square has 2 samples or more. */
static PxAxis axis_of_means(uint32_t samples, uint32_t side, uint32_t shift) {
    const double length = PX_MIN(PX_MAX((double)side / (1 << shift), 2), samples);
    const uint32_t squares = (uint32_t)px_floor(samples / length);
    return (PxAxis){PX_FILTER_AREA, samples, squares, .extent = squares * length,
                    .scaled = squares};
}

/* A picture that is packed as `picture` is, and has one row for each row of squares. */
static PxPicture find_means(PxGraph *graph, const PxPicture *picture, uint32_t side,
                            PxAxis down[PXL_MAX_PLANES]) {
    PxPicture means = *picture;
    for (uint32_t i = 0; i < means.view_count; i++) {
        down[i] = axis_of_means(means.view[i].height, side,
                                px_picture_is_chroma(&means, i) ? means.chroma_shift_y : 0);
        px_resize_rows(graph, &means.view[i], 1, &down[i]);
    }
    px_picture_unpack(graph, &means);
    for (uint32_t i = 0, alike = 0; i < means.view_count; i += alike) {
        const bool chroma = px_picture_is_chroma(&means, i);
        alike = !chroma && px_picture_is_chroma(&means, 1) ? 1 : means.view_count - i;
        const uint32_t samples = means.view[i].row_bytes;
        const PxAxis across = axis_of_means(samples, side, chroma ? means.chroma_shift_x : 0);
        px_resize_columns(graph, &means.view[i], alike, &across);
        px_resize_columns(graph, &means.view[i], alike,
                          &(PxAxis){PX_FILTER_NEAREST, across.size, samples,
                                    .extent = across.scaled, .scaled = across.extent});
    }
    if (picture->packed_as != PXL_FORMAT_NONE) {
        means.desc.format = picture->packed_as;
        px_picture_pack(graph, &means);
    }
    return means;
}

static void pixelate(PxGraph *graph, PxPicture *picture, const PxBox *boxes, uint32_t count,
                     uint32_t side) {
    PxAxis down[PXL_MAX_PLANES] = {0};
    const PxPicture means = find_means(graph, picture, side, down);
    for (uint32_t i = 0; i < picture->view_count; i++) {
        PxNode *node = px_add_stencil(graph, picture, i, boxes, count);
        int32_t *rows = px_graph_alloc(graph, node->height, sizeof *rows);
        px_read(node, means.view[i], 8)->first_rows = rows;
        /* A row without boxes reads the means that the one before it read, so that the CPU works
         * out only those that show. */
        const double squares_per_row = down[i].scaled / down[i].extent;
        for (uint32_t y = 0; !graph->out_of_memory && y < node->height; y++)
            rows[y] =
                y > 0 && px_stencil_offset(node, y) == 0
                    ? rows[y - 1]
                    : PX_MIN(px_floor((y + 0.5) * squares_per_row), (int32_t)down[i].size - 1);
    }
}

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const int32_t line = px_whole(&values[LINE], 0);
    if (line > 0 && values[PIXELATE].present)
        return px_fail(PXL_ERROR_USAGE, "give line or pixelate; for both, use two box stages");
    uint32_t count = values[BOXES].count;
    PxBox *boxes = px_graph_alloc(graph, (uint64_t)count * (line > 0 ? 5 : 1), sizeof *boxes);
    if (!boxes)
        return px_out_of_memory();
    PX_TRY(px_read_box_list(values[BOXES].text, boxes, &count));
    PxBox *end = boxes + count;
    for (uint32_t i = 0; i < count; i++) {
        if (line > 0)
            end = add_outline(boxes[i], line, &picture->desc, end);
        else
            PX_TRY(check_mask(&boxes[i], &picture->desc));
    }
    boxes += line > 0 ? count : 0;
    count = (uint32_t)(end - boxes);

    if (px_picture_has_bit_fields(picture))
        px_picture_unpack(graph, picture);
    if (values[PIXELATE].present)
        pixelate(graph, picture, boxes, count, px_unsigned(&values[PIXELATE], 0));
    else
        paint(graph, picture, boxes, count, values[COLOR].number);
    return PXL_OK;
}

const PxOp px_box_op = {"box", "Fill, outline or pixelate rectangles", params, PX_COUNT(params), 0,
                        plan};
