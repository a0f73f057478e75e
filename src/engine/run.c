/* Running frames, and redoing on the CPU those that a device fails on. */
#include <string.h>

#include "base/clock.h"
#include "engine/state.h"
#include "image/desc.h"
#include "image/dmabuf.h"
#include "image/overlap.h"

pxl_status px_engine_check_frames(const PxEngine *engine, const pxl_frame *input,
                                  const pxl_frame *output) {
    const PxGraph *graph = engine->current->graph;
    if (px_frame_check(input, &graph->input) != PXL_OK ||
        px_check_tags(&input->desc, &graph->input) != PXL_OK)
        return px_fail_in(PXL_ERROR_USAGE, "input");
    if (px_frame_check(output, &graph->output) != PXL_OK)
        return px_fail_in(PXL_ERROR_USAGE, "output");
    return px_check_no_overlap(input, output);
}

static void tag_output(const PxEngine *engine, const pxl_frame *input, pxl_frame *output) {
    output->desc = engine->current->graph->output;
    output->timestamp_ns = input->timestamp_ns;
    output->wall_clock_ns = input->wall_clock_ns;
    output->sequence = input->sequence;
}

static void run_on_cpu(const PxEngine *engine, const PxClWork *work) {
    const int64_t start = work->timing ? work->now_ns() : 0;
    for (uint32_t i = 0; i < work->count; i++)
        px_cpu_run(engine->current->cpu, engine->pool, &work->inputs[i], &work->outputs[i]);
    if (work->timing)
        work->timing->kernels_ns += work->now_ns() - start;
}

static void run_all_on_cpu(const PxEngine *engine, const PxClWork *work) {
    px_state_begin(engine->current->graph, false);
    run_on_cpu(engine, work);
    px_state_commit(engine->current->graph, false);
}

/* Hooks may have run before the device fails, and must not count the frame twice. */
static void save_hook_state(PxEngine *engine, bool restore) {
    const PxVersion *version = engine->current;
    for (uint32_t i = 0; version->graph->hooks_remember && i <= version->chain.count; i++) {
        PxHookState *state = &engine->memory.hooks[i];
        memcpy(restore ? state->now : state->before, restore ? state->before : state->now,
               sizeof state->now);
    }
}

/* Either half of the device's work on a set of buffers, or both. */
typedef struct Errand {
    PxClPlan *plan;
    uint32_t set;
    const PxClWork *to_start; /* or NULL */
    bool waits;
} Errand;

static pxl_status run_errand(void *context) {
    const Errand *errand = context;
    if (errand->to_start)
        PX_TRY(px_cl_start(errand->plan, errand->set, errand->to_start));
    return errand->waits ? px_cl_wait(errand->plan, errand->set) : PXL_OK;
}

static pxl_status use_device(PxEngine *engine, uint32_t set, const PxClWork *to_start, bool waits) {
    PxClWork work = to_start ? *to_start : (PxClWork){0};
    work.marked =
        to_start && engine->request.survive_device && px_spot_wants_mark(&engine->spot, work.count);
    Errand errand = {engine->current->cl, set, to_start ? &work : NULL, waits};
    const int64_t start = px_now_ns();
    const pxl_status status = px_guard_run(engine->guard, run_errand, &errand);
    engine->spot.pace.device_ns += px_now_ns() - start;
    return status;
}

/* Brings the rows of the state that the next comparison looks at to the host. */
static pxl_status copy_state(void *context) {
    const PxEngine *engine = context;
    const PxPlane *plane = engine->current->subject.planes;
    for (const PxPlane *twin = engine->spot.planes; twin; twin = twin->next, plane = plane->next) {
        if (plane->role != PX_PLANE_STATE)
            continue;
        const PxRowRange rows =
            px_cpu_band_rows(engine->spot.plan, px_spot_next_band(&engine->spot), twin);
        if (rows.first < rows.end)
            PX_TRY(px_cl_copy_state(engine->executor, plane, rows.first, rows.end));
    }
    return PXL_OK;
}

/* For work that has just ended. */
static pxl_status spot_check(PxEngine *engine, const PxClWork *work) {
    PxSpotCheck *spot = &engine->spot;
    const PxSpotSubject *subject = &engine->current->subject;
    spot->pace.frames += work->count;
    if (!engine->request.survive_device || !px_spot_is_due(&spot->pace))
        return PXL_OK;
    const int64_t start = px_now_ns();
    if (!spot->plan)
        PX_TRY(px_spot_plan(spot, subject, &engine->request, &engine->memory));
    const uint32_t last = work->count - 1;
    if (engine->current->graph->states)
        PX_TRY(px_guard_run(engine->guard, copy_state, engine));
    if (px_spot_compare(spot, subject, &work->inputs[last], &work->outputs[last]) != PXL_OK) {
        px_state_lose_all(&engine->memory);
        return PXL_ERROR_DEVICE;
    }
    spot->pace = (PxSpotPace){.cost_ns = px_now_ns() - start, .is_costly = spot->pace.is_costly};
    return PXL_OK;
}

static pxl_status run_on_device(PxEngine *engine, const PxClWork *work) {
    const PxVersion *version = engine->current;
    if (version->cpu && engine->choice.cut == PX_CUT_CPU_FIRST)
        run_on_cpu(engine, work);
    PX_TRY(use_device(engine, 0, work, true));
    if (version->cpu && engine->choice.cut == PX_CUT_GPU_FIRST)
        run_on_cpu(engine, work);
    return spot_check(engine, work);
}

/* Work on a graph with state is one frame. */
static pxl_status run_work(PxEngine *engine, const PxClWork *work) {
    if (engine->current->cl) {
        save_hook_state(engine, false);
        px_state_begin(engine->current->graph, true);
        const pxl_status status = run_on_device(engine, work);
        if (status == PXL_OK) {
            px_state_commit(engine->current->graph, true);
            return PXL_OK;
        }
        PX_TRY(px_engine_leave_device(engine, status));
        save_hook_state(engine, true);
    }
    run_all_on_cpu(engine, work);
    return PXL_OK;
}

pxl_status px_engine_run(PxEngine *engine, const pxl_frame *inputs, pxl_frame *outputs,
                         uint32_t count, pxl_timing *timing) {
    if (px_engine_is_busy(engine))
        return px_fail(PXL_ERROR_USAGE, "collect the submitted frames before a run");
    for (uint32_t i = 0; i < count; i++)
        PX_TRY(px_engine_check_frames(engine, &inputs[i], &outputs[i]));
    if (timing) {
        *timing = (pxl_timing){0};
        if (engine->current->cl)
            px_cl_reset_times(engine->current->cl);
    }
    for (uint32_t done = 0; done < count;) {
        const PxVersion *version = engine->current;
        const uint32_t most = version->cpu ? 1 : px_cl_batch(version->cl);
        const PxClWork work = {inputs + done, outputs + done, PX_MIN(count - done, most), timing,
                               engine->request.now_ns};
        PX_TRY(px_begin_access(work.inputs, work.outputs, work.count));
        const pxl_status status = run_work(engine, &work);
        px_end_access(work.inputs, work.outputs, work.count);
        PX_TRY(status);
        for (const uint32_t end = done + work.count; done < end; done++)
            tag_output(engine, &inputs[done], &outputs[done]);
    }
    return PXL_OK;
}

static PxClWork work_of(const PxSubmitted *frame) {
    return (PxClWork){.inputs = &frame->input, .outputs = &frame->output, .count = 1};
}

static bool overlaps(const PxEngine *engine) {
    const PxVersion *version = engine->current;
    return engine->request.options.overlap && !version->cpu && !px_cl_is_serial(version->cl);
}

static pxl_status redo_submitted(PxEngine *engine, pxl_status status) {
    PX_TRY(px_engine_leave_device(engine, status));
    for (uint32_t i = 0; i < engine->submitted_count; i++) {
        PxSubmitted *frame = &engine->submitted[(engine->oldest_submitted + i) % PXL_MAX_IN_FLIGHT];
        const PxClWork work = work_of(frame);
        run_all_on_cpu(engine, &work);
        frame->done = true;
    }
    return PXL_OK;
}

pxl_status px_engine_submit(PxEngine *engine, const pxl_frame *input, pxl_frame *output) {
    if (engine->submitted_count == PXL_MAX_IN_FLIGHT)
        return px_fail(PXL_ERROR_USAGE, "%d frames are submitted already; collect one first",
                       PXL_MAX_IN_FLIGHT);
    PX_TRY(px_engine_check_frames(engine, input, output));
    PX_TRY(px_begin_access(input, output, 1));
    const uint32_t index =
        (engine->oldest_submitted + engine->submitted_count++) % PXL_MAX_IN_FLIGHT;
    PxSubmitted *frame = &engine->submitted[index];
    *frame = (PxSubmitted){*input, *output, .done = !overlaps(engine)};
    const PxClWork work = work_of(frame);
    pxl_status status =
        frame->done ? run_work(engine, &work) : use_device(engine, index, &work, false);
    if (status != PXL_OK && !frame->done)
        status = redo_submitted(engine, status);
    if (status == PXL_OK) {
        tag_output(engine, input, output);
        return PXL_OK;
    }
    px_end_access(input, output, 1);
    engine->submitted_count--;
    return status;
}

static pxl_status await_submitted(PxEngine *engine, uint32_t index) {
    const PxClWork work = work_of(&engine->submitted[index]);
    PX_TRY(use_device(engine, index, NULL, true));
    px_state_commit(engine->current->graph, true);
    return spot_check(engine, &work);
}

pxl_status px_engine_collect(PxEngine *engine) {
    if (engine->submitted_count == 0)
        return px_fail(PXL_END, "no frame is submitted");
    const uint32_t index = engine->oldest_submitted;
    pxl_status status = engine->submitted[index].done ? PXL_OK : await_submitted(engine, index);
    if (status != PXL_OK)
        status = redo_submitted(engine, status);
    px_end_access(&engine->submitted[index].input, &engine->submitted[index].output, 1);
    engine->oldest_submitted = (index + 1) % PXL_MAX_IN_FLIGHT;
    engine->submitted_count--;
    return status;
}
