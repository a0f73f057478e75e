#include "base/hash.h"
#include "image/desc.h"
#include "image/mapping.h"
#include "ops/op.h"
#include "ops/planes/planes.h"
#include "ops/resize/passes.h"

typedef struct Rectangle {
    uint32_t x, y, width, height;
} Rectangle;

/* The rectangle starts on a whole chroma cell or MIPI group. Packed frames stay packed, so nothing
 * outside it is ever read. */
static void cut(PxPicture *picture, Rectangle area) {
    for (uint32_t i = 0; i < picture->view_count; i++) {
        const uint32_t shift_y = px_picture_is_chroma(picture, i) ? picture->chroma_shift_y : 0;
        picture->view[i] = px_view_crop(
            picture->view[i], px_picture_row_bytes(picture, i, area.x), area.y >> shift_y,
            px_picture_row_bytes(picture, i, area.width), px_shift_up(area.height, shift_y));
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

/* `area` lies in the frame. With `full_chroma`, or if it splits cells, chroma goes to full size. */
static void keep(PxGraph *graph, PxPicture *picture, Rectangle area, bool full_chroma) {
    const pxl_desc *frame = &picture->desc;
    if (full_chroma || splits_cells(area.x, area.width, frame->width, picture->chroma_shift_x) ||
        splits_cells(area.y, area.height, frame->height, picture->chroma_shift_y)) {
        const Rectangle cells = surrounding_cells(area, frame);
        cut(picture, cells);
        px_picture_resample_chroma(graph, picture, 0, 0);
        area.x -= cells.x;
        area.y -= cells.y;
    }
    open_mipi_groups(graph, picture, &area);
    cut(picture, area);
}

/* One axis of the request: `inside` pixels of the frame from `start` on, after `before` of fill. */
typedef struct Side {
    int32_t corner;
    uint32_t length, before, start, inside;
} Side;

static Side side_of(const PxValue *area, uint32_t axis, uint32_t frame) {
    const int32_t length = px_whole(area, axis), size = (int32_t)frame;
    const int32_t corner = area->count == 2 ? (size - length) / 2 : px_whole(area, 2 + axis);
    const int32_t start = px_clamp(corner, 0, size), end = px_clamp(corner + length, 0, size);
    return (Side){corner, (uint32_t)length, (uint32_t)px_clamp(-corner, 0, length), (uint32_t)start,
                  (uint32_t)(end - start)};
}

static bool fill_splits_cells(const Side *side, uint32_t shift) {
    const uint32_t end = side->before + side->inside;
    return shift != 0 && (side->before % 2 != 0 || (end % 2 != 0 && end < side->length));
}

/* The two bytes of a word are padded apart. */
static void pad_words(PxGraph *graph, PxPicture *picture, const Side *across, const Side *down,
                      const double rgb[3]) {
    uint8_t levels[PXL_MAX_PLANES];
    px_picture_levels(picture, rgb, levels);
    const uint32_t word = (levels[PX_Y] * picture->desc.max_value + 127) / 255
                          << picture->desc.shift;
    PxView halves[2];
    px_split(graph, picture->view[0], 2, halves);
    for (uint32_t i = 0; i < 2; i++)
        halves[i] = px_pad(graph, halves[i], across->before, down->before, across->length,
                           down->length, (uint8_t)(word >> 8 * i));
    picture->view[0] = px_merge(graph, halves, 2);
}

static void overhang(PxGraph *graph, PxPicture *picture, Side across, Side down,
                     const double rgb[3]) {
    /* A rectangle that misses the frame is planned as one pixel of it, lying just below. */
    if (across.inside == 0 || down.inside == 0) {
        across = (Side){across.corner, across.length, 0, 0, 1};
        down = (Side){down.corner, down.length, down.length, 0, 1};
    }
    keep(graph, picture, (Rectangle){across.start, down.start, across.inside, down.inside},
         fill_splits_cells(&across, picture->chroma_shift_x) ||
             fill_splits_cells(&down, picture->chroma_shift_y));
    px_picture_unpack(graph, picture);
    if (px_picture_is_deep(picture))
        pad_words(graph, picture, &across, &down, rgb);
    else
        px_picture_pad(graph, picture, across.before, down.before, across.length, down.length, rgb);
    px_picture_move(picture, across.length, down.length,
                    px_mapping_scale(1, 1, (double)across.start - across.corner,
                                     (double)down.start - down.corner));
}

enum { AREA, FILL };

static const PxParam params[] = {
    [AREA] = {"area", "size and top-left corner; centred without a corner", .form = "WxH+X+Y",
              .short_form = 2, .min = -PXL_MAX_SIDE, .max = PXL_MAX_SIDE, .step = 1},
    [FILL] = {"fill", "lets the rectangle overhang the frame, and is the colour there", "",
              .kind = PX_PARAM_COLOUR},
};

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const PxValue *area = &values[AREA];
    const uint32_t width = picture->desc.width, height = picture->desc.height;
    const int32_t shorter = PX_MIN(px_whole(area, 0), px_whole(area, 1));
    const bool mosaic = px_picture_family(picture) == PXL_FAMILY_BAYER;
    if (shorter < 1)
        return px_fail(PXL_ERROR_USAGE, "%s has no pixels; each side is 1 or more", area->text);
    if (mosaic && shorter < 2)
        return px_fail(PXL_ERROR_USAGE, "%s is too small for a mosaic; each side is 2 or more",
                       area->text);
    const Side across = side_of(area, 0, width), down = side_of(area, 1, height);
    const uint32_t sizes[] = {across.length, across.inside, down.length, down.inside};
    graph->elastic_sizes = px_hash(graph->elastic_sizes, sizes, sizeof sizes);
    graph->elastic = true;
    if (across.inside == across.length && down.inside == down.length) {
        keep(graph, picture, (Rectangle){across.start, down.start, across.length, down.length},
             false);
        return PXL_OK;
    }
    if (!values[FILL].present || mosaic)
        return px_fail(PXL_ERROR_USAGE,
                       "%s reaches outside the %ux%u frame; make it smaller or move it, or %s",
                       area->text, width, height,
                       values[FILL].present ? "put isp first, since a mosaic takes no fill"
                                            : "add :fill=RRGGBB");
    PX_TRY(px_check_size(across.length, down.length, graph->max_pixels));
    overhang(graph, picture, across, down, values[FILL].number);
    return PXL_OK;
}

const PxOp px_crop_op = {"crop",
                         "Keep a rectangle",
                         params,
                         PX_COUNT(params),
                         PX_ONLY_MOVES | PX_TAKES_DEEP | PX_TAKES_MOSAIC,
                         plan};
