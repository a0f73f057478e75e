/* The stage, and its verdict on the changes that a frame has. */
#include "ops/motion/changes.h"
#include "ops/motion/mask.h"
#include "ops/op.h"
#include "ops/stats/measure.h"

/* After a change of light, a lamp warms up and the camera finds its exposure again. Such a drift
 * would pass through the range that counts as motion, so it counts as light too, until it pauses.
 * One that keeps turning round is flicker, which the average copes with better. */
enum { SETTLING_FRAMES = 30, MOST_TURNS = 2 };

/* What is kept between frames, besides the pixels. */
typedef struct History {
    uint64_t sum;      /* of the frame that the background last started from */
    uint32_t streak;   /* frames in a row that looked like motion, up to the number that fires */
    uint32_t settling; /* frames left in which a drift counts as light */
    uint8_t turns;
    int8_t direction; /* of the latest drift, or 0 */
    bool restarts;    /* the coming frame replaces the background */
} History;
_Static_assert(sizeof(History) <= PX_HOOK_BYTES, "it is a hook's state");

typedef struct Detector {
    pxl_measures *measures;
    History *history;
    double least, most; /* the fractions between which a change is motion */
    uint32_t threshold, span, frames, watched;
} Detector;

static void prepare(PxNode *node, const pxl_frame *input) {
    (void)input;
    const Detector *detector = node->context;
    const bool restarts = node->value[PX_IS_FIRST_FRAME] || detector->history->restarts;
    px_set_average_span(node, restarts ? 1 : detector->span);
}

/* Whether the mean level has moved by a third of the threshold, which is before the brightest
 * samples have moved by all of it. */
static bool has_drifted(const Detector *detector, const PxNode *node) {
    History *history = detector->history;
    const uint64_t sum = px_sum_watched(node);
    const int8_t direction = sum > history->sum ? 1 : -1;
    const uint64_t drift = direction > 0 ? sum - history->sum : history->sum - sum;
    if (3 * drift <= (uint64_t)detector->threshold * detector->watched)
        return false;
    if (direction == -history->direction)
        history->turns++;
    history->settling = history->turns > MOST_TURNS ? 0 : SETTLING_FRAMES;
    history->direction = direction;
    return true;
}

/* Whether the frame's changes are due to light. If so, a background starts again from the next
 * frame, or else it would look like motion as it caught up. */
static bool follow_light(const Detector *detector, const PxNode *node, double changed) {
    History *history = detector->history;
    const bool is_sudden = changed > detector->most, was_stale = history->restarts;
    history->restarts = false;
    if (detector->span == 1)
        return is_sudden;
    if (was_stale) {
        history->sum = px_sum_watched(node);
    } else if (is_sudden) {
        *history = (History){.settling = SETTLING_FRAMES, .restarts = true};
    } else if (history->settling > 0) {
        history->settling--;
        history->restarts = has_drifted(detector, node);
    }
    return was_stale || history->restarts;
}

static void finish(PxNode *node) {
    const Detector *detector = node->context;
    pxl_measures *measures = detector->measures;
    History *history = detector->history;
    if (node->value[PX_IS_FIRST_FRAME]) {
        *history = (History){0};
        measures->changed = 0;
        measures->box = (pxl_box){0};
    } else {
        measures->changed = px_count_changes(node, &measures->box) / (double)detector->watched;
    }
    const bool moves =
        !follow_light(detector, node, measures->changed) && measures->changed >= detector->least;
    history->streak = moves ? PX_MIN(history->streak + 1, detector->frames) : 0;
    measures->motion = history->streak == detector->frames;
    measures->has_motion = true;
}

enum { THRESHOLD, LEAST, MOST, BACKGROUND, FRAMES, MASK };

static const PxParam params[] = {
    [THRESHOLD] = {"threshold", "a pixel has changed if its luma moved by more", "25", .min = 0,
                   .max = 255, .step = 1},
    [LEAST] = {"min", "the fraction of changed pixels that counts as motion", "0.01", .min = 0,
               .max = 1},
    [MOST] = {"max", "a larger fraction is a change of light, not motion", "1", .min = 0, .max = 1},
    [BACKGROUND] = {"background", "compare with a running average of this many frames", "1",
                    .min = 1, .max = 1000, .step = 1},
    [FRAMES] = {"frames", "fire after this many frames of motion in a row", "1", .min = 1,
                .max = 1000, .step = 1},
    [MASK] = {"mask", "a picture that is black where changes are ignored", "", PX_PARAM_STILL},
};

static pxl_status check(const PxValue *values) {
    if (values[MOST].number[0] < values[LEAST].number[0])
        return px_fail(PXL_ERROR_USAGE, "max is below min, so it could never fire");
    return PXL_OK;
}

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    PxView luma;
    PX_TRY(px_luma_to_measure(graph, picture, &luma));
    const int32_t threshold = px_whole(&values[THRESHOLD], 0);
    const uint32_t span = px_unsigned(&values[BACKGROUND], 0);
    PxWatched watched = {.count = luma.row_bytes * luma.height};
    PxNode *node = NULL;
    if (span > 1 || values[MASK].present) {
        PX_TRY(px_watched_samples(graph, values[MASK].file, &luma, &watched));
        node = px_add_background(graph, luma, threshold, watched.view);
        node->prepare = prepare;
    } else {
        node = px_add_changes(graph, luma, threshold);
    }
    Detector *detector = px_graph_alloc(graph, 1, sizeof *detector);
    if (!node || !detector)
        return px_out_of_memory();
    *detector = (Detector){.measures = &graph->memory->measures,
                           .history = px_measuring_state(graph),
                           .least = values[LEAST].number[0],
                           .most = values[MOST].number[0],
                           .threshold = (uint32_t)threshold,
                           .span = span,
                           .frames = px_unsigned(&values[FRAMES], 0),
                           .watched = watched.count};
    node->finish = finish;
    node->context = detector;
    return PXL_OK;
}

const PxOp px_motion_op = {"motion",
                           "Measure what changed since the previous frame, or against a background",
                           params,
                           PX_COUNT(params),
                           PX_TAKES_DEEP | PX_TAKES_MOSAIC | PX_MEASURES | PX_DETECTS_MOTION,
                           plan,
                           .check = check};
