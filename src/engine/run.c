/* Running frames, and redoing on the CPU those that a device fails on. */
#include <string.h>

#include "engine/state.h"
#include "image/desc.h"
#include "image/overlap.h"

static pxl_status check_frames(const PxGraph *graph, const pxl_frame *input,
                               const pxl_frame *output) {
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

/* Hooks may have run before the device fails, and must not count the frame twice. */
static void move_saved_state(PxEngine *engine, bool restore) {
    size_t at = 0;
    for (size_t i = 0; engine->saved && i < PX_COUNT(engine->memory.states); i++) {
        uint8_t *state = engine->memory.states[i].data;
        const size_t bytes = PX_MIN(engine->memory.states[i].bytes, engine->saved_capacity - at);
        if (bytes > 0)
            memcpy(restore ? state : engine->saved + at, restore ? engine->saved + at : state,
                   bytes);
        at += bytes;
    }
}

static pxl_status run_on_device(const PxEngine *engine, const PxClWork *work) {
    const PxVersion *version = engine->current;
    if (version->cpu && engine->choice.cut == PX_CUT_CPU_FIRST)
        run_on_cpu(engine, work);
    PX_TRY(px_cl_start(version->cl, 0, work));
    PX_TRY(px_cl_wait(version->cl, 0));
    if (version->cpu && engine->choice.cut == PX_CUT_GPU_FIRST)
        run_on_cpu(engine, work);
    return PXL_OK;
}

static pxl_status run_work(PxEngine *engine, const PxClWork *work) {
    if (engine->current->cl) {
        move_saved_state(engine, false);
        const pxl_status status = run_on_device(engine, work);
        if (status == PXL_OK)
            return PXL_OK;
        PX_TRY(px_engine_leave_device(engine, status));
        move_saved_state(engine, true);
    }
    run_on_cpu(engine, work);
    return PXL_OK;
}

pxl_status px_engine_run(PxEngine *engine, const pxl_frame *inputs, pxl_frame *outputs,
                         uint32_t count, pxl_timing *timing) {
    if (px_engine_is_busy(engine))
        return px_fail(PXL_ERROR_USAGE, "collect the submitted frames before a run");
    for (uint32_t i = 0; i < count; i++)
        PX_TRY(check_frames(engine->current->graph, &inputs[i], &outputs[i]));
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
        PX_TRY(run_work(engine, &work));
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
        run_on_cpu(engine, &work);
        frame->done = true;
    }
    return PXL_OK;
}

pxl_status px_engine_submit(PxEngine *engine, const pxl_frame *input, pxl_frame *output) {
    if (engine->submitted_count == PXL_MAX_IN_FLIGHT)
        return px_fail(PXL_ERROR_USAGE, "%d frames are submitted already; collect one first",
                       PXL_MAX_IN_FLIGHT);
    PX_TRY(check_frames(engine->current->graph, input, output));
    const uint32_t index =
        (engine->oldest_submitted + engine->submitted_count++) % PXL_MAX_IN_FLIGHT;
    PxSubmitted *frame = &engine->submitted[index];
    *frame = (PxSubmitted){*input, *output, .done = !overlaps(engine)};
    const PxClWork work = work_of(frame);
    pxl_status status =
        frame->done ? run_work(engine, &work) : px_cl_start(engine->current->cl, index, &work);
    if (status != PXL_OK && !frame->done)
        status = redo_submitted(engine, status);
    if (status == PXL_OK)
        tag_output(engine, input, output);
    else
        engine->submitted_count--;
    return status;
}

pxl_status px_engine_collect(PxEngine *engine) {
    if (engine->submitted_count == 0)
        return px_fail(PXL_END, "no frame is submitted");
    const uint32_t index = engine->oldest_submitted;
    pxl_status status =
        engine->submitted[index].done ? PXL_OK : px_cl_wait(engine->current->cl, index);
    if (status != PXL_OK)
        status = redo_submitted(engine, status);
    engine->oldest_submitted = (index + 1) % PXL_MAX_IN_FLIGHT;
    engine->submitted_count--;
    return status;
}
