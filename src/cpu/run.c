/* Plays the schedules. */
#include "base/maths.h"
#include "cpu/plan.h"

static void add_aprons(const PxTask *task, uint8_t *const *out) {
    for (const PxApronByte *byte = task->apron, *end = byte + task->apron_bytes; byte < end; byte++)
        out[byte->row][byte->to] = out[byte->row][byte->from];
}

/* Turns the rows of a call into pointers, and gives the start of the next call. */
PX_INLINE const uint16_t *find_rows(const PxTask *task, PxBand *band, const uint16_t *word) {
    const PxStorage *from = band->arguments + task->first_argument;
    for (const uint8_t **in = band->in, **end = in + task->in_rows; in != end; from++)
        *in++ = from->base + *word++ * from->stride;
    for (uint8_t **out = band->out, **end = out + task->out_rows; out != end; from++, word++)
        *out++ =
            *word == PX_NO_ROW ? band->unwanted + PX_LEFT_SLACK : from->base + *word * from->stride;
    return word;
}

void px_run_band(void *context, uint32_t index) {
    const PxCpuPlan *plan = context;
    PxBand *band = &plan->bands[index];
    const PxSchedule *schedule = &band->passes[plan->pass];
    const bool joining = plan->joining;
    bool all_joined = joining;
    for (uint32_t id = 0; joining && id < plan->graph->node_count; id++) {
        const PxTask *task = &plan->tasks[id];
        if (task->can_join && task->node->pass == plan->pass)
            px_run_joined(plan, task, index);
        all_joined &= task->can_join;
    }
    if (all_joined)
        return;

    const uint16_t *word = schedule->words;
    PxRows rows = {.in = band->in, .out = band->out, .scratch = band->scratch};
    for (const uint16_t *end = schedule->words + schedule->length; word < end;) {
        const PxTask *task = &plan->tasks[word[0]];
        if (joining && task->can_join) {
            word += 2 + task->in_rows + task->out_rows;
            continue;
        }
        const uint32_t call = word[1];
        band->calls[word[0]]++;
        word = find_rows(task, band, word + 2);
        if (task->is_plain) {
            rows.node = task->node;
            rows.count = task->direct;
            rows.y = call * task->node->group;
            task->variant->run(&rows);
        } else {
            px_run_call(task, band, call);
        }
        add_aprons(task, band->out);
    }
}

static void bind_arguments(const PxGraph *graph, PxBand *band) {
    PxStorage *next = band->arguments;
    for (const PxNode *node = graph->nodes; node; node = node->next) {
        for (const PxPort *port = node->in; port < node->in + node->input_count; port++) {
            const PxStorage plane = band->storage[port->view.plane->id];
            for (uint32_t tap = 0; tap < port->taps; tap++)
                *next++ = (PxStorage){plane.base + port->view.offset, plane.stride};
        }
        for (uint32_t i = 0; i < node->output_count; i++)
            for (uint32_t row = 0; row < node->group; row++)
                *next++ = band->storage[node->out[i]->id];
    }
}

void px_bind_frames(PxCpuPlan *plan, const pxl_frame *input, const pxl_frame *output) {
    for (const PxPlane *plane = plan->graph->planes; plane; plane = plane->next) {
        if (px_is_ring(plane) || plane->role == PX_PLANE_WHOLE)
            continue;
        const pxl_frame *frame = plane->role == PX_PLANE_INPUT ? input : output;
        PxStorage storage = {frame->data[plane->index], frame->stride[plane->index]};
        if (plane->role == PX_PLANE_HOST || plane->role == PX_PLANE_STATE)
            storage = (PxStorage){plane->host, (ptrdiff_t)plane->row_bytes};
        if (plane->role == PX_PLANE_CONSTANT) /* no node writes it */
            storage = (PxStorage){plane->host, plane->constant_stride};
        if (plane->upside_down)
            storage = (PxStorage){storage.base + (ptrdiff_t)(plane->height - 1) * storage.stride,
                                  -storage.stride};
        for (uint32_t band = 0; band < plan->options.bands; band++)
            plan->bands[band].storage[plane->id] = storage;
    }
    for (uint32_t band = 0; band < plan->options.bands; band++)
        bind_arguments(plan->graph, &plan->bands[band]);
}

void px_cpu_run(PxCpuPlan *plan, PxThreadPool *pool, const pxl_frame *input,
                const pxl_frame *output) {
    px_graph_prepare(plan->graph, input);
    px_bind_frames(plan, input, output);
    plan->joining = px_frames_can_join(plan);
    for (plan->pass = 0; plan->pass < plan->graph->pass_count; plan->pass++) {
        px_pool_run(pool, px_run_band, plan, plan->options.bands);
        px_graph_finish(plan->graph, plan->pass);
    }
}
