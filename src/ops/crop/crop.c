#include "image/mapping.h"
#include "ops/op.h"

typedef struct Rectangle {
    uint32_t x, y, width, height;
} Rectangle;

/* The rectangle starts on a whole chroma cell or MIPI group. Packed frames stay packed, so nothing
 * outside it is ever read. */
static void cut(PxPicture *picture, Rectangle area) {
    const pxl_desc before = {.format = picture->packed_as, .width = area.x};
    const pxl_desc inside = {.format = picture->packed_as, .width = area.width};
    for (uint32_t i = 0; i < picture->view_count; i++) {
        const bool chroma = px_picture_is_chroma(picture, i);
        const uint32_t shift_x = chroma ? picture->chroma_shift_x : 0;
        const uint32_t shift_y = chroma ? picture->chroma_shift_y : 0;
        const uint32_t sample_bytes = px_picture_is_deep(picture) ? 2 : 1;
        uint32_t offset = (area.x >> shift_x) * sample_bytes;
        uint32_t row_bytes = px_shift_up(area.width, shift_x) * sample_bytes;
        if (picture->packed_as != PXL_FORMAT_NONE) {
            offset = (uint32_t)pxl_plane_row_bytes(&before, i);
            row_bytes = (uint32_t)pxl_plane_row_bytes(&inside, i);
        }
        picture->view[i] = px_view_crop(picture->view[i], offset, area.y >> shift_y, row_bytes,
                                        px_shift_up(area.height, shift_y));
    }
    px_picture_move(picture, area.width, area.height,
                    px_mapping_scale(1, 1, -(double)area.x, -(double)area.y));
}

static bool splits_cells(uint32_t start, uint32_t length, uint32_t size, uint32_t shift) {
    return shift != 0 && (start % 2 != 0 || (length % 2 != 0 && start + length != size));
}

/* The whole cells around `area`, and one more on each side for linear upsampling. */
static Rectangle surrounding_cells(Rectangle area, const pxl_desc *frame) {
    const uint32_t x = area.x < 2 ? 0 : (area.x - 2) & ~1U;
    const uint32_t y = area.y < 2 ? 0 : (area.y - 2) & ~1U;
    return (Rectangle){x, y, PX_MIN((area.x + area.width + 3) & ~1U, frame->width) - x,
                       PX_MIN((area.y + area.height + 3) & ~1U, frame->height) - y};
}

/* Unpacks the groups that `area` touches, unless it is made of whole ones. */
static void open_mipi_groups(PxGraph *graph, PxPicture *picture, Rectangle *area) {
    const PxFormat *format = px_format(picture->packed_as);
    if (!format || format->packing != PX_PACKING_MIPI ||
        (area->x | area->width) % format->group_pixels == 0)
        return;
    const uint32_t before = area->x % format->group_pixels;
    cut(picture, (Rectangle){area->x - before, area->y, before + area->width, area->height});
    px_picture_unpack(graph, picture);
    area->x = before;
    area->y = 0;
}

static const PxParam params[] = {
    {"area", "size and top-left corner; centred without a corner", .form = "WxH+X+Y",
     .short_form = 2, .max = PXL_MAX_SIDE, .step = 1},
};

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const uint32_t width = picture->desc.width, height = picture->desc.height;
    Rectangle area = {px_unsigned(values, 2), px_unsigned(values, 3), px_unsigned(values, 0),
                      px_unsigned(values, 1)};
    if (area.width == 0 || area.height == 0)
        return px_fail(PXL_ERROR_USAGE, "%s has no pixels; each side is 1 or more", values->text);
    if (px_picture_family(picture) == PXL_FAMILY_BAYER && (area.width < 2 || area.height < 2))
        return px_fail(PXL_ERROR_USAGE, "%s is too small for a mosaic; each side is 2 or more",
                       values->text);
    if (area.x + area.width > width || area.y + area.height > height)
        return px_fail(PXL_ERROR_USAGE,
                       "%s reaches outside the %ux%u frame; make it smaller or move it",
                       values->text, width, height);
    if (values->count == 2) {
        area.x = (width - area.width) / 2;
        area.y = (height - area.height) / 2;
    }

    if (splits_cells(area.x, area.width, width, picture->chroma_shift_x) ||
        splits_cells(area.y, area.height, height, picture->chroma_shift_y)) {
        const Rectangle cells = surrounding_cells(area, &picture->desc);
        cut(picture, cells);
        px_picture_resample_chroma(graph, picture, 0, 0);
        area.x -= cells.x;
        area.y -= cells.y;
    }
    open_mipi_groups(graph, picture, &area);
    cut(picture, area);
    return PXL_OK;
}

const PxOp px_crop_op = {
    "crop", "Keep a rectangle", params, PX_COUNT(params), PX_TAKES_DEEP | PX_TAKES_MOSAIC, plan};
