/* The resize stage: sizes, fits, and the order of the passes. */
#include <string.h>

#include "image/desc.h"
#include "image/mapping.h"
#include "ops/op.h"
#include "ops/resize/passes.h"

enum { SIZE, FILTER, FIT, FILL, MULTIPLE };
typedef enum Fit { FIT_STRETCH, FIT_INSIDE, FIT_PAD, FIT_COVER } Fit;
enum { ACROSS, DOWN };

static const PxParam params[] = {
    [SIZE] = {"size", "a side of 0 keeps the aspect", .form = "WxH", .max = PXL_MAX_SIDE,
              .step = 1},
    [FILTER] = {"filter", "smooth widens with the ratio; bilinear has two taps", "smooth",
                .words = "smooth|bilinear|area|nearest"},
    [FIT] = {"fit", "what to do where the aspects differ", "stretch",
             .words = "stretch|inside|pad|cover"},
    [FILL] = {"fill", "the colour of fit=pad's bars", "000000", .kind = PX_PARAM_COLOUR},
    [MULTIPLE] = {"multiple", "a side that follows from the aspect is rounded to it", "1", .min = 1,
                  .max = 1024, .step = 1},
};

/* One axis of the request, in luma samples. */
typedef struct Side {
    double origin, extent; /* of the picture in its planes: fractional after a scaled decode */
    uint64_t source;       /* its size before any scaled decode */
    uint64_t scaled;       /* the whole picture's new size */
    uint64_t frame;        /* the output's: larger with bars, smaller where it covers */
} Side;

static uint32_t visible(const Side *side) {
    return (uint32_t)PX_MIN(side->scaled, side->frame);
}

static uint32_t bar(const Side *side) {
    return (uint32_t)(side->frame - visible(side)) / 2;
}

static uint32_t skipped(const Side *side) {
    return (uint32_t)((side->scaled - visible(side)) / 2);
}

static void find_source(const PxPicture *picture, Side sides[2]) {
    const pxl_desc *desc = &picture->desc;
    const uint32_t divisor = PX_MAX(desc->reduced_from.divisor, 1U);
    double from[2] = {0, 0}, to[2] = {desc->width, desc->height};
    if (divisor > 1) {
        to[ACROSS] = desc->reduced_from.width;
        to[DOWN] = desc->reduced_from.height;
        pxl_mapping_apply(picture->mapping, &from[ACROSS], &from[DOWN]);
        pxl_mapping_apply(picture->mapping, &to[ACROSS], &to[DOWN]);
    }
    for (uint32_t axis = ACROSS; axis <= DOWN; axis++) {
        sides[axis].origin = PX_MIN(from[axis], to[axis]);
        sides[axis].extent = px_abs(to[axis] - from[axis]);
        sides[axis].source = (uint64_t)px_round(sides[axis].extent * divisor);
    }
}

static pxl_status choose_sizes(const PxGraph *graph, const PxValue *values, Side sides[2]) {
    const Fit fit = (Fit)values[FIT].word;
    for (uint32_t axis = ACROSS; axis <= DOWN; axis++)
        sides[axis].scaled = sides[axis].frame = px_unsigned(&values[SIZE], axis);
    const bool open = sides[ACROSS].frame == 0 || sides[DOWN].frame == 0;
    if (sides[ACROSS].frame == 0 && sides[DOWN].frame == 0)
        return px_fail(PXL_ERROR_USAGE, "only one side may be 0, as in resize=640x0");

    if (open || fit != FIT_STRETCH) {
        const bool frame_is_wider =
            sides[ACROSS].frame * sides[DOWN].source > sides[DOWN].frame * sides[ACROSS].source;
        const bool width_follows =
            open ? sides[ACROSS].frame == 0 : frame_is_wider != (fit == FIT_COVER);
        Side *follower = &sides[width_follows ? ACROSS : DOWN];
        const Side *leader = &sides[width_follows ? DOWN : ACROSS];
        const uint64_t multiple = px_unsigned(&values[MULTIPLE], 0);
        const uint64_t unit = leader->source * multiple;
        follower->scaled =
            PX_MAX((2 * leader->frame * follower->source + unit) / (2 * unit), 1U) * multiple;
        if (!open && fit == FIT_COVER)
            follower->scaled = PX_MAX(follower->scaled, follower->frame);
        else if (!open && follower->scaled > follower->frame)
            follower->scaled = follower->frame < multiple ? follower->frame
                                                          : follower->frame / multiple * multiple;
        if (open || fit == FIT_INSIDE)
            follower->frame = follower->scaled;
    }
    return px_check_size(sides[ACROSS].frame, sides[DOWN].frame, graph->max_pixels);
}

static void note_idle_keys(PxGraph *graph, const PxValue *values) {
    const double *fill = values[FILL].number;
    if (values[FIT].word != FIT_PAD && fill[0] + fill[1] + fill[2] > 0)
        px_graph_note(graph, "resize: fill has no effect without bars; add fit=pad");
    if (values[FIT].word == FIT_STRETCH && px_unsigned(&values[SIZE], ACROSS) > 0 &&
        px_unsigned(&values[SIZE], DOWN) > 0 && px_unsigned(&values[MULTIPLE], 0) > 1)
        px_graph_note(graph, "resize: multiple has no effect on sides that are given; make one 0");
}

static uint32_t largest_divisor(const Side sides[2], PxFilter filter) {
    uint32_t divisor = filter == PX_FILTER_SMOOTH || filter == PX_FILTER_AREA ? 8 : 1;
    while (divisor > 1 && (sides[ACROSS].scaled * divisor > sides[ACROSS].source ||
                           sides[DOWN].scaled * divisor > sides[DOWN].source))
        divisor /= 2;
    return divisor;
}

/* Each plane is resized as a picture of its own. But along an odd side half of the last chroma cell
 * lies outside, and enlarging would magnify that error, so there the cells keep their true size. */
static PxAxis plane_axis(const Side *side, PxFilter filter, uint32_t luma_size,
                         uint32_t shift_before, uint32_t shift_after) {
    const uint32_t source_size = px_shift_up(luma_size, shift_before);
    const uint32_t size = px_shift_up(visible(side), shift_after);
    const bool true_cells = (luma_size & shift_before) != 0 && (double)side->scaled > side->extent;
    const uint32_t source_span = true_cells ? source_size << shift_before : luma_size;
    const uint32_t span = true_cells ? size << shift_after : visible(side);
    return (PxAxis){
        .filter = filter,
        .source_size = source_size,
        .size = size,
        .origin = side->origin * source_size / source_span,
        .extent = side->extent * source_size / source_span,
        .scaled = (double)side->scaled * size / span,
        .skipped = (double)skipped(side) * size / span,
    };
}

/* `shift` is the chroma's subsampling afterwards. */
static void resize_axis(PxGraph *graph, PxPicture *picture, uint32_t axis, const Side *side,
                        PxFilter filter, uint32_t shift) {
    uint32_t *size = axis == DOWN ? &picture->desc.height : &picture->desc.width;
    uint32_t *held_shift = axis == DOWN ? &picture->chroma_shift_y : &picture->chroma_shift_x;
    const PxAxis luma = plane_axis(side, filter, *size, 0, 0);
    const PxAxis chroma = plane_axis(side, filter, *size, *held_shift, shift);
    if (axis == ACROSS || px_picture_has_bit_fields(picture))
        px_picture_unpack(graph, picture);

    void (*const pass)(PxGraph *, PxView *, uint32_t, const PxAxis *) =
        axis == DOWN ? px_resize_rows : px_resize_columns;
    const bool chroma_differs = px_picture_is_chroma(picture, 1) && (*held_shift | shift) != 0;
    const uint32_t full_size = chroma_differs ? 1 : picture->view_count;
    pass(graph, picture->view, full_size, &luma);
    pass(graph, picture->view + full_size, picture->view_count - full_size, &chroma);
    *size = luma.size;
    *held_shift = shift;
}

/* Chroma goes to full size along an axis where a bar's edge would run through its cells. */
static uint32_t shift_after(const Side *side, uint32_t shift) {
    return side->frame > side->scaled && ((bar(side) | visible(side)) & 1) ? 0 : shift;
}

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const PxFilter filter = (PxFilter)values[FILTER].word;
    Side sides[2];
    const Side *across = &sides[ACROSS], *down = &sides[DOWN];
    find_source(picture, sides);
    PX_TRY(choose_sizes(graph, values, sides));
    note_idle_keys(graph, values);
    if (picture->reducible)
        graph->decode_divisor = largest_divisor(sides, filter);
    picture->reducible = false;
    memset(&picture->desc.reduced_from, 0, sizeof picture->desc.reduced_from);

    const uint32_t shift_x = shift_after(across, picture->chroma_shift_x);
    const uint32_t shift_y = shift_after(down, picture->chroma_shift_y);
    if (shift_x != picture->chroma_shift_x)
        picture->desc.siting_x = PXL_SITING_CENTRE;
    if (shift_y != picture->chroma_shift_y) {
        px_picture_unpack(graph, picture);
        picture->desc.siting_y = PXL_SITING_CENTRE;
    }

    /* The horizontal pass costs more, so it runs where there are fewer rows. */
    const bool shrinks = (double)down->scaled < down->extent;
    if (shrinks)
        resize_axis(graph, picture, DOWN, down, filter, shift_y);
    resize_axis(graph, picture, ACROSS, across, filter, shift_x);
    if (!shrinks)
        resize_axis(graph, picture, DOWN, down, filter, shift_y);
    if (across->frame > across->scaled || down->frame > down->scaled)
        px_picture_pad(graph, picture, bar(across), bar(down), (uint32_t)across->frame,
                       (uint32_t)down->frame, values[FILL].number);

    graph->elastic = false;

    const double x_scale = (double)across->scaled / across->extent;
    const double y_scale = (double)down->scaled / down->extent;
    px_picture_move(
        picture, (uint32_t)across->frame, (uint32_t)down->frame,
        px_mapping_scale(x_scale, y_scale,
                         (double)bar(across) - skipped(across) - across->origin * x_scale,
                         (double)bar(down) - skipped(down) - down->origin * y_scale));
    return PXL_OK;
}

const PxOp px_resize_op = {"resize",         "Change the size", params,
                           PX_COUNT(params), PX_SCALE_FREE,     plan};
