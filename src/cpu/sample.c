/* Makes one band of a frame, to compare it with what another back end made. */
#include <string.h>

#include "base/maths.h"
#include "cpu/plan.h"

static bool is_needed_whole(const PxGraph *graph, uint32_t pass) {
    for (const PxNode *node = graph->nodes; node; node = node->next)
        for (uint32_t i = 0; node->pass == pass && i < node->output_count; i++)
            if (node->out[i]->role == PX_PLANE_WHOLE ||
                (node->out[i]->role == PX_PLANE_HOST && node->out[i]->readers > 0))
                return true;
    return false;
}

bool px_cpu_bands_stand_alone(const PxCpuPlan *plan) {
    for (uint32_t pass = 0; pass < plan->graph->pass_count; pass++)
        if (is_needed_whole(plan->graph, pass))
            return false;
    return true;
}

/* Raises each plane's count to the slots that the schedule writes, and notes who needs the most. */
static void count_slots(const PxCpuPlan *plan, uint32_t band, const PxSchedule *schedule,
                        uint32_t *slots, uint32_t *owners) {
    for (const uint16_t *word = schedule->words, *end = word + schedule->length; word < end;) {
        const PxTask *task = &plan->tasks[word[0]];
        word += 2 + task->in_rows;
        for (size_t i = 0; i < task->out_rows; i++, word++) {
            const uint32_t id = task->node->out[i / task->node->group]->id;
            if (*word != PX_NO_ROW && *word >= slots[id]) {
                slots[id] = *word + 1U;
                owners[id] = band;
            }
        }
    }
}

pxl_status px_cpu_share_rings(PxCpuPlan *plan) {
    PxGraph *graph = plan->graph;
    uint32_t *slots = px_graph_alloc(graph, graph->plane_count, sizeof *slots);
    uint32_t *owners = px_graph_alloc(graph, graph->plane_count, sizeof *owners);
    if (!slots || !owners)
        return px_out_of_memory();
    for (uint32_t band = 0; band < plan->options.bands; band++)
        for (uint32_t pass = 0; pass < graph->pass_count; pass++)
            count_slots(plan, band, &plan->bands[band].passes[pass], slots, owners);
    for (PxBand *band = plan->bands; band < plan->bands + plan->options.bands; band++) {
        band->unwanted = plan->bands->unwanted;
        band->scratch = plan->bands->scratch;
        band->staging = plan->bands->staging;
        for (const PxPlane *plane = graph->planes; plane; plane = plane->next)
            if (px_is_ring(plane))
                band->storage[plane->id] = plan->bands[owners[plane->id]].storage[plane->id];
    }
    return PXL_OK;
}

static void add_row(PxRowRange *range, uint32_t row) {
    *range = (PxRowRange){PX_MIN(range->first, row), PX_MAX(range->end, row + 1)};
}

static void add_rows(const PxCpuPlan *plan, const PxSchedule *schedule, const PxPlane *plane,
                     PxRowRange *range) {
    for (const uint16_t *word = schedule->words, *end = word + schedule->length; word < end;) {
        const PxTask *task = &plan->tasks[word[0]];
        const PxNode *node = task->node;
        word += 2;
        for (const PxPort *port = node->in; port < node->in + node->input_count; port++)
            for (uint32_t tap = 0; tap < port->taps; tap++, word++)
                if (port->view.plane == plane && port->access > PX_ACCESS_ROW)
                    *range = (PxRowRange){0, plane->height};
                else if (port->view.plane == plane)
                    add_row(range, *word);
        for (size_t i = 0; i < task->out_rows; i++, word++)
            if (node->out[i / node->group] == plane && *word != PX_NO_ROW)
                add_row(range, *word);
    }
}

PxRowRange px_cpu_band_rows(const PxCpuPlan *plan, uint32_t band, const PxPlane *plane) {
    if (!px_cpu_bands_stand_alone(plan))
        return (PxRowRange){0, plane->height};
    PxRowRange range = {plane->height, 0};
    for (uint32_t pass = 0; pass < plan->graph->pass_count; pass++)
        add_rows(plan, &plan->bands[band].passes[pass], plane, &range);
    return range;
}

static bool same_row(const PxPlane *plane, uint32_t row, const pxl_frame *a, const pxl_frame *b) {
    if (plane->role == PX_PLANE_STATE && row != PX_NO_ROW) {
        const size_t at = (size_t)row * plane->row_bytes;
        return memcmp(plane->host + at, px_state_on_host(plane) + at, plane->row_bytes) == 0;
    }
    if (plane->role != PX_PLANE_OUTPUT || row == PX_NO_ROW)
        return true;
    const ptrdiff_t y = (ptrdiff_t)(plane->upside_down ? plane->height - 1 - row : row);
    const uint32_t i = plane->index;
    return memcmp(a->data[i] + y * a->stride[i], b->data[i] + y * b->stride[i], plane->row_bytes) ==
           0;
}

static bool same_rows(const PxCpuPlan *plan, const PxSchedule *schedule, const pxl_frame *a,
                      const pxl_frame *b) {
    for (const uint16_t *word = schedule->words, *end = word + schedule->length; word < end;) {
        const PxTask *task = &plan->tasks[word[0]];
        word += 2 + task->in_rows;
        for (size_t i = 0; i < task->out_rows; i++)
            if (!same_row(task->node->out[i / task->node->group], *word++, a, b))
                return false;
    }
    return true;
}

bool px_cpu_band_agrees(PxCpuPlan *plan, uint32_t band, const pxl_frame *input,
                        const pxl_frame *scratch, const pxl_frame *other) {
    px_bind_frames(plan, input, scratch);
    plan->joining = false;
    for (plan->pass = 0; plan->pass < plan->graph->pass_count; plan->pass++) {
        const bool whole = is_needed_whole(plan->graph, plan->pass);
        for (uint32_t i = 0; i < plan->options.bands; i++)
            if (whole || i == band)
                px_run_band(plan, i);
        if (!same_rows(plan, &plan->bands[band].passes[plan->pass], scratch, other))
            return false;
    }
    return true;
}
