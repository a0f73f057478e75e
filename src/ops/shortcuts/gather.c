/* Plans a gather: repacking, mirroring and nearest resizing, in any combination. */
#include <string.h>

#include "ops/shortcuts/steps.h"
#include "ops/shortcuts/trace.h"

PX_SHORTCUT_KERNEL(gather, .pointwise = false);

enum { HALF = PX_STEP_BYTES / 2, CONSTANT = -1 };

/* Finds where the bytes of half a step come from. False if one is a mean. */
static bool trace_half(const PxTrace *trace, uint32_t half, int32_t at[HALF], uint8_t fill[HALF],
                       PxReach *reach) {
    const uint32_t start = px_step_start(half / 2, trace->width) + half % 2 * HALF;
    *reach = (PxReach){INT32_MAX, 0};
    for (uint32_t i = 0; i < HALF; i++) {
        PxMean mean;
        px_trace_byte(trace, start + i, &mean);
        if (mean.count > 1)
            return false;
        at[i] = mean.count == 1 ? mean.at[0] : CONSTANT;
        fill[i] = (uint8_t)mean.fill;
        if (at[i] != CONSTANT)
            *reach = (PxReach){PX_MIN(reach->first, at[i]), PX_MAX(reach->end, at[i] + 1)};
    }
    return reach->end > 0;
}

/* Gives the windows that a half needs, or 0 if this is no gather. */
static int32_t survey(const PxTrace *trace, PxReach *all, int32_t *constants) {
    int32_t widest = 0;
    *all = (PxReach){INT32_MAX, 0};
    for (uint32_t half = 0; half < 2 * px_step_count(trace->width); half++) {
        int32_t at[HALF];
        uint8_t fill[HALF];
        PxReach reach;
        if (!trace_half(trace, half, at, fill, &reach))
            return 0;
        if (half == 0)
            memcpy(constants, fill, sizeof *constants);
        widest = PX_MAX(widest, reach.end - reach.first);
        if (widest > PX_GATHER_MOST_WINDOWS * PX_WINDOW_BYTES ||
            memcmp(fill, constants, sizeof *constants) != 0 ||
            memcmp(fill, fill + 4, HALF - 4) != 0)
            return 0;
        *all = (PxReach){PX_MIN(all->first, reach.first), PX_MAX(all->end, reach.end)};
    }
    all->first &= -PX_WINDOW_BYTES;
    all->end = PX_MIN((all->end + PX_WINDOW_BYTES - 1) & -PX_WINDOW_BYTES,
                      (int32_t)trace->source.row_bytes);
    const int32_t windows = (widest + PX_WINDOW_BYTES - 1) / PX_WINDOW_BYTES;
    return windows * PX_WINDOW_BYTES <= all->end - all->first ? windows : 0;
}

/* Gives the start of the half's windows. Aligned ones do not straddle cache lines. */
static int32_t plan_half(const PxTrace *trace, uint32_t half, PxReach all, int32_t windows,
                         uint8_t *indices) {
    int32_t at[HALF] = {0};
    uint8_t fill[HALF];
    PxReach reach;
    trace_half(trace, half, at, fill, &reach);
    const int32_t bytes = windows * PX_WINDOW_BYTES, aligned = reach.first & -PX_WINDOW_BYTES;
    const int32_t start = PX_MIN(
        windows > 1 && reach.end - aligned <= bytes ? aligned : reach.first, all.end - bytes);
    for (uint32_t i = 0; i < HALF; i++)
        indices[i] = (uint8_t)(at[i] == CONSTANT ? UINT8_MAX : at[i] - start);
    return start - all.first;
}

/* How far the picked rows move on in each `period` of them, or 0 if that varies or they go
 * back. */
static int32_t steady_advance(const int32_t *picked, uint32_t height, uint32_t period) {
    for (uint32_t y = 1; y < height; y++)
        if (picked[y] < picked[y - 1] ||
            (y > period && picked[y] - picked[y - period] != picked[period] - picked[0]))
            return 0;
    return picked[period] - picked[0];
}

/* A row takes so little time that a call for each would add a quarter. Rows that are picked at even
 * distances are a view; those of a ratio such as 3/4 or 3/8 are some of the taps. */
static void group_rows(PxNode *node) {
    enum { GROUP = 8, UNEVEN_GROUP = 6, MOST_TAPS = 16 };
    PxPort *port = &node->in[0];
    const int32_t *picked = port->first_rows;
    if (node->output_count == 0 || node->out[0]->role == PX_PLANE_STREAMED ||
        port->view.plane->role == PX_PLANE_STREAMED || node->height < GROUP)
        return;
    uint32_t group = GROUP;
    int32_t step = GROUP;
    if (picked && steady_advance(picked, node->height, 1) > 0) {
        const PxView rows = {
            .height = node->height, .first_row = picked[0], .row_step = picked[1] - picked[0]};
        port->view = px_rows_behind(&rows, port->view);
        picked = NULL;
    } else if (picked) {
        group = UNEVEN_GROUP;
        step = steady_advance(picked, node->height, group);
        if (step <= 0 || step > MOST_TAPS)
            return;
        port->first_tap = picked[0];
    }
    for (uint32_t y = 0; y < group; y++)
        node->value[PX_GATHER_TAPS + y] = picked ? picked[y] - picked[0] : (int32_t)y;
    node->group = group;
    port->taps = (uint32_t)node->value[PX_GATHER_TAPS + group - 1] + 1;
    port->step = step;
    port->first_rows = NULL;
}

/* A nearest enlargement repeats rows. x86 gathers one again as fast as it copies it. */
bool px_gather_repeated_rows(PxGraph *graph, const PxNode *pick) {
    const PxView *view = &pick->in[0].view;
    const PxNode *gather = px_maker(view);
    if (!px_node_is(gather, "gather") || !px_view_is_plane(view) || !pick->in[0].first_rows ||
        gather->in[0].first_rows || gather->shape[PX_GATHER_WINDOWS] > 1 ||
        view->plane->readers > 1)
        return false;
    PxNode *node = px_add_like(graph, gather->kernel, gather);
    node->height = pick->height;
    node->in[0].first_rows = pick->in[0].first_rows;
    px_take_over(graph, node, pick->out[0], 8);
    group_rows(node);
    return true;
}

bool px_try_gather(PxGraph *graph, const PxTrace *trace) {
    PxReach all;
    int32_t constants = 0, used = 0;
    const int32_t windows = survey(trace, &all, &constants);
    if (windows == 0)
        return false;
    const uint32_t count = px_step_count(trace->width);
    PxGatherStep *steps = px_graph_alloc(graph, count, sizeof *steps);
    uint8_t *patterns = px_graph_alloc(graph, count, PX_STEP_BYTES);
    if (!steps || !patterns)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        steps[i].at[0] = plan_half(trace, 2 * i, all, windows, patterns + used);
        steps[i].at[1] = plan_half(trace, 2 * i + 1, all, windows, patterns + used + HALF);
        steps[i].pattern = px_keep_pattern(patterns, &used, PX_STEP_BYTES);
    }

    PxNode *node = px_add_stepping_node(graph, &px_gather_kernel, trace, all);
    node->shape[PX_GATHER_WINDOWS] = windows;
    node->value[PX_GATHER_FILL] = constants;
    node->table[PX_STEPS] = (PxTable){steps, count * sizeof *steps};
    node->table[PX_PATTERNS] = (PxTable){patterns, (size_t)used};
    px_find_regular_steps(node);
    group_rows(node);
    return true;
}
