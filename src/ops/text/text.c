/* The text stage. The host paints a band whenever the caption changes; nodes pack the band as the
 * frame is packed and lay it over the frame. */
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "ops/op.h"
#include "ops/text/overlay.h"
#include "ops/text/paint.h"

static void overlay_row(const PxRows *rows) {
    const uint8_t *in = rows->in[0], *band = rows->in[1];
    uint8_t *out = rows->out[0];
    if (!px_overlay_touches(rows)) {
        memcpy(out, in, rows->count);
        return;
    }
    for (size_t x = 0, count = rows->count; x < count; x++)
        out[x] = band[x] == PX_CLEAR ? in[x] : band[x];
}
PX_KERNEL(overlay, overlay_row, 1, 0);

typedef struct Painter {
    const char *text;
    PxCanvas canvas;
    PxCaption painted;
    bool has_painted;
} Painter;

static void prepare(PxNode *node, const pxl_frame *input) {
    Painter *painter = node->context;
    PxCaption caption;
    px_write_caption(painter->text,
                     input->wall_clock_ns ? input->wall_clock_ns : px_wall_clock_ns(), &caption);
    if (painter->has_painted && memcmp(&caption, &painter->painted, sizeof caption) == 0)
        return;
    px_paint_caption(&painter->canvas, &caption);
    painter->painted = caption;
    painter->has_painted = true;
}

static PxView add_layer(PxGraph *graph, PxLayer *layer, const pxl_desc *band) {
    PxPlane *plane = px_add_plane(graph, PX_PLANE_HOST, px_shift_up(band->width, layer->shift_x),
                                  px_shift_up(band->height, layer->shift_y));
    plane->host = px_graph_alloc(graph, plane->height, plane->row_bytes);
    layer->plane = plane;
    return px_view_of(plane);
}

/* A picture of `rows` rows whose views match those of `picture`. */
static PxPicture add_band(PxGraph *graph, const PxPicture *picture, PxCanvas *canvas,
                          uint32_t rows) {
    PxPicture band = *picture;
    band.desc.height = rows;
    const pxl_family family = px_picture_family(picture);
    const bool limited = picture->desc.range == PXL_RANGE_LIMITED;
    canvas->white = limited ? 235 : 255;
    canvas->letters.box = limited ? 16 : 0;
    canvas->backing = (PxLayer){NULL, picture->chroma_shift_x, picture->chroma_shift_y,
                                family == PXL_FAMILY_YUV ? 128 : 255};
    band.view[PX_R] = band.view[PX_G] = band.view[PX_B] =
        add_layer(graph, &canvas->letters, &band.desc);
    if (family == PXL_FAMILY_YUV)
        band.view[PX_U] = band.view[PX_V] = add_layer(graph, &canvas->backing, &band.desc);
    else if (px_format(picture->desc.format)->group_bytes == 4)
        band.view[PX_ALPHA] = add_layer(graph, &canvas->backing, &band.desc);

    if (picture->packed_as != PXL_FORMAT_NONE && family != PXL_FAMILY_GRAY) {
        band.desc.format = picture->packed_as;
        band.packed_as = PXL_FORMAT_NONE;
        band.view_count = family == PXL_FAMILY_YUV ? 3 : px_format(band.desc.format)->group_bytes;
        px_picture_pack(graph, &band);
    }
    return band;
}

static void lay_over(PxGraph *graph, PxView *view, PxView band, uint32_t top, Painter *painter) {
    PxNode *node = px_add_node(graph, &px_overlay_kernel, view->row_bytes, view->height);
    node->value[PX_OVERLAY_TOP] = (int32_t)top;
    node->value[PX_OVERLAY_ROWS] = (int32_t)band.height;
    node->prepare = prepare;
    node->context = painter;
    px_read(node, *view, 8);
    PxPort *port = px_read(node, band, 8);
    port->first_tap = -(int32_t)top;
    port->border = PX_BORDER_CLAMP;
    *view = px_write(graph, node, 8);
}

enum { TEXT, AT, SIZE };

static const PxParam params[] = {
    [TEXT] = {"caption", "may hold strftime fields, such as %F %T", .kind = PX_PARAM_TEXT},
    [AT] = {"at", "its top-left corner; negative numbers count from the right and the bottom",
            "0/0", .form = "X/Y", .min = -PXL_MAX_SIDE, .max = PXL_MAX_SIDE, .step = 1},
    [SIZE] = {"size", "magnifies the 6x10 characters; by default it follows the frame's size", "",
              .min = 1, .max = 128, .step = 1},
};

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    if (strlen(values[TEXT].text) > PX_MAX_CAPTION)
        return px_fail(PXL_ERROR_USAGE, "the caption is past the limit of %d bytes",
                       PX_MAX_CAPTION);
    Painter *painter = px_graph_alloc(graph, 1, sizeof *painter);
    if (!painter)
        return px_out_of_memory();
    const int32_t width = (int32_t)picture->desc.width, height = (int32_t)picture->desc.height;
    PxCanvas *canvas = &painter->canvas;
    canvas->dot =
        values[SIZE].present ? (int32_t)values[SIZE].number[0] : 1 + PX_MIN(width, height) / 360;
    canvas->x = (int32_t)values[AT].number[0];
    painter->text = values[TEXT].text;
    tzset();
    px_write_caption(painter->text, 0, &painter->painted); /* its lines do not depend on the time */
    const int32_t rows = px_caption_height(&painter->painted) * canvas->dot;
    const int32_t at_y = (int32_t)values[AT].number[1];
    if (canvas->x >= width || canvas->x < -width || at_y >= height || at_y < -height) {
        px_graph_note(graph, "text: at=%d/%d is outside the %dx%d frame, so there is no caption",
                      canvas->x, at_y, width, height);
        return PXL_OK;
    }

    /* The band holds whole chroma cells. */
    const int32_t y = at_y < 0 ? height + at_y + 1 - rows : at_y;
    const uint32_t top = (uint32_t)PX_MAX(y, 0) & ~1U;
    canvas->y = y - (int32_t)top;
    if (px_picture_has_bit_fields(picture))
        px_picture_unpack(graph, picture);
    const PxPicture band =
        add_band(graph, picture, canvas, (uint32_t)PX_MIN(y + rows, height) - top);
    for (uint32_t i = 0; i < picture->view_count; i++)
        lay_over(graph, &picture->view[i], band.view[i],
                 px_picture_is_chroma(picture, i) ? top >> picture->chroma_shift_y : top, painter);
    return PXL_OK;
}

const PxOp px_text_op = {
    "text", "A caption, white on black, with the date and time", params, PX_COUNT(params), 0, plan};
