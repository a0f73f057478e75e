/* Plans a gather: repacking, mirroring and nearest resizing, in any combination. */
#include <string.h>

#include "ops/shortcuts/steps.h"
#include "ops/shortcuts/trace.h"

PX_SHORTCUT_KERNEL(gather, false);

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

static bool repeats(const PxGatherStep *step, int32_t period, int32_t advance) {
    return step[period].pattern == step->pattern && step[period].at[0] - step->at[0] == advance &&
           step[period].at[1] - step->at[1] == advance;
}

/* The row's ends may break the rule, as their windows are moved inside. A last step that overlaps
 * stays out. */
static void find_regular_steps(PxNode *node, const PxGatherStep *steps) {
    const int32_t count = (int32_t)node->width / PX_STEP_BYTES;
    for (int32_t period = 1; period <= 3 && count > 2 * period; period += 2) {
        const int32_t advance = steps[1 + period].at[0] - steps[1].at[0];
        const int32_t first = !repeats(steps, period, advance);
        int32_t end = first + period;
        while (end < count && repeats(&steps[end - period], period, advance))
            end++;
        if (2 * end < count + 2 * period)
            continue;
        node->shape[PX_GATHER_PERIOD] = period;
        node->value[PX_GATHER_REGULAR] = first;
        node->value[PX_GATHER_REGULAR_END] = end - (end - first) % period;
        node->value[PX_GATHER_ADVANCE] = advance;
        return;
    }
}

/* A row takes so little time that a call for each would add a quarter. Rows that are picked at even
 * distances are a view. */
static void group_rows(PxNode *node) {
    enum { GROUP = 8 };
    PxPort *port = &node->in[0];
    const int32_t *picked = port->first_rows;
    if (node->output_count == 0 || node->out[0]->role == PX_PLANE_STREAMED ||
        port->view.plane->role == PX_PLANE_STREAMED || node->height < GROUP)
        return;
    for (uint32_t y = 2; picked && y < node->height; y++)
        if (picked[y] - picked[y - 1] != picked[1] - picked[0])
            return;
    if (picked) {
        const PxView rows = {
            .height = node->height, .first_row = picked[0], .row_step = picked[1] - picked[0]};
        port->view = px_rows_behind(&rows, port->view);
        port->first_rows = NULL;
    }
    node->group = port->taps = GROUP;
    port->step = GROUP;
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
    find_regular_steps(node, steps);
    group_rows(node);
    return true;
}
