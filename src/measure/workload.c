#include "measure/workload.h"

#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "image/compare.h"
#include "image/desc.h"

enum { MOST_TURNS = 4, MOST_PIXELS_IN_TURNS = 16 << 20 };

/* An engine's clock is a function without arguments, so it finds the watchdog here. */
static _Thread_local const PxWatchdog *timing_watchdog;

static int64_t read_timing_watchdog(void) {
    return px_watchdog_now(timing_watchdog);
}

/* Lays frames one after the other in `memory`, or in the workload's own if that is NULL. */
static pxl_status lay_frames(PxWorkload *workload, const pxl_desc *desc, uint8_t *memory,
                             pxl_frame *frames, uint32_t count) {
    size_t bytes = 0;
    PX_TRY(pxl_frame_wrap(NULL, desc, NULL, 0, 0, &bytes));
    memory = memory ? memory : px_arena_pixels(&workload->arena, count, bytes);
    if (!memory)
        return px_out_of_memory();
    for (uint32_t i = 0; i < count; i++)
        PX_TRY(pxl_frame_wrap(&frames[i], desc, memory + i * bytes, 0, 0, NULL));
    return PXL_OK;
}

static pxl_frame *outputs_for(const PxWorkload *workload, const PxEngine *engine) {
    for (size_t i = 0; i < PX_HELD_DEVICES; i++)
        if (workload->held[i].memory && workload->held[i].device == px_engine_device(engine))
            return workload->outputs + (1 + i) * workload->batch;
    return workload->outputs;
}

static pxl_status run_frames(const PxWorkload *workload, PxEngine *engine, bool decoy,
                             pxl_timing *timing) {
    timing_watchdog = workload->watchdog;
    return px_engine_run(engine, decoy ? &workload->decoy : workload->inputs + workload->turn,
                         outputs_for(workload, engine), decoy ? 1 : workload->batch, timing);
}

static uint64_t hash_outputs(const PxWorkload *workload, const PxEngine *engine, bool decoy) {
    const pxl_measures *measures = &px_engine_graph(engine)->memory->measures;
    uint64_t hash = PX_HASH_START;
    for (uint32_t i = 0; i < (decoy ? 1 : workload->batch); i++)
        hash = px_hash_results(hash, &outputs_for(workload, engine)[i], measures);
    return hash;
}

pxl_status px_workload_run_timed(const PxWorkload *workload, PxEngine *engine, bool decoy,
                                 bool check, pxl_timing *timing) {
    PX_TRY(run_frames(workload, engine, decoy, timing));
    if (check && hash_outputs(workload, engine, decoy) != workload->expected[!decoy])
        return px_fail(PXL_ERROR_DEVICE, "it gave wrong pixels");
    return PXL_OK;
}

static pxl_status make_frames(PxWorkload *workload, const PxGraph *graph, const pxl_frame *sample) {
    const uint64_t fitting =
        MOST_PIXELS_IN_TURNS / ((uint64_t)graph->input.width * graph->input.height);
    const bool ordinary = workload->watchdog->options.ordinary_input || !sample->data[0];
    workload->turns = ordinary ? (uint32_t)px_clamp((int32_t)fitting, 1, MOST_TURNS) : 1;
    const uint32_t count = workload->batch + workload->turns - 1;
    workload->inputs = PX_NEW(&workload->arena, pxl_frame, count);
    workload->outputs =
        PX_NEW(&workload->arena, pxl_frame, (uint64_t)(1 + PX_HELD_DEVICES) * workload->batch);
    if (!workload->inputs || !workload->outputs)
        return px_out_of_memory();
    PX_TRY(lay_frames(workload, &graph->output, NULL, workload->outputs, workload->batch));
    PX_TRY(lay_frames(workload, &graph->input, NULL, &workload->decoy, 1));
    px_fill_with_noise(&workload->decoy, 1);
    workload->inputs[0] = *sample;
    if (!sample->data[0]) {
        PX_TRY(lay_frames(workload, &graph->input, NULL, workload->inputs, 1));
        px_fill_with_noise(workload->inputs, 2);
    }
    /* A caption's clock must stand still. */
    workload->inputs[0].wall_clock_ns = workload->decoy.wall_clock_ns = px_wall_clock_ns();
    PX_TRY(lay_frames(workload, &graph->input, NULL, workload->inputs + 1, workload->turns - 1));
    for (uint32_t i = 1; i < workload->turns; i++)
        PX_TRY(pxl_frame_copy(workload->inputs, &workload->inputs[i]));
    for (uint32_t i = workload->turns; i < count; i++)
        workload->inputs[i] = workload->inputs[i - workload->turns];
    return PXL_OK;
}

PxRequest px_request_of(const char *stages, const pxl_desc *input,
                        const pxl_pipeline_options *options) {
    return (PxRequest){stages, *input, options ? *options : (pxl_pipeline_options){0}};
}

pxl_status px_workload_open(PxWorkload *workload, PxWatchdog *watchdog, const PxRequest *request,
                            const pxl_frame *sample) {
    *workload = (PxWorkload){.watchdog = watchdog, .request = *request};
    workload->request.survive_device = workload->request.options.overlap = false;
    workload->request.now_ns = read_timing_watchdog;
    workload->batch = PX_MAX(request->options.batch, 1U);
    px_watchdog_tell(watchdog, "running", "the scalar code");

    PxEngine *scalar = NULL;
    PX_TRY(px_engine_create(&workload->request, &(PxChoice){.cpu = {PXL_BACKEND_SCALAR}}, &scalar));
    pxl_status status = make_frames(workload, px_engine_graph(scalar), sample);
    for (uint32_t i = 0; i < 2 && status == PXL_OK; i++) {
        status = run_frames(workload, scalar, i == 0, NULL);
        workload->expected[i] = status == PXL_OK ? hash_outputs(workload, scalar, i == 0) : 0;
    }
    if (status == PXL_OK)
        status = px_engine_hash_state(scalar, &workload->expected_state);
    workload->remembers = px_engine_graph(scalar)->remembers;
    workload->can_take_turns = workload->batch == 1 && request->span.end == 0 &&
                               px_graph_can_take_turns(px_engine_graph(scalar));
    px_engine_destroy(scalar);
    return status;
}

void px_workload_close(PxWorkload *workload) {
    px_arena_free(&workload->arena);
}

/* Leaves the frames as they are unless the application's outputs would be in the device's own
 * memory. Like pxl_fast_frames_alloc, it does without if the device has none to spare. */
static pxl_status lay_fast_outputs(PxWorkload *workload, PxClDevice *device, PxClHostMemory **owner,
                                   pxl_frame *frames, uint32_t count) {
    const pxl_desc *desc = &workload->outputs[0].desc;
    size_t bytes = 0;
    uint8_t *memory = NULL;
    PX_TRY(pxl_frame_wrap(NULL, desc, NULL, 0, 0, &bytes));
    if (!workload->watchdog->options.fast_output ||
        px_cl_host_alloc(device, bytes * count, owner, &memory) != PXL_OK)
        return PXL_OK;
    return lay_frames(workload, desc, memory, frames, count);
}

pxl_status px_workload_hold_device(PxWorkload *workload, uint32_t index) {
    const size_t place = workload->held[0].device != NULL;
    PxHeldDevice *held = &workload->held[place];
    if (held->device)
        return PXL_OK;
    PX_TRY(px_cl_device_open(index, &held->device));
    return lay_fast_outputs(workload, held->device, &held->memory,
                            workload->outputs + (1 + place) * workload->batch, workload->batch);
}

pxl_status px_workload_ready_stream(PxWorkload *workload) {
    pxl_frame *frames = PX_NEW(&workload->arena, pxl_frame, PX_TURN_FRAMES);
    if (!frames)
        return px_out_of_memory();
    workload->stream_outputs = frames;
    for (uint32_t i = 0; i < PX_TURN_FRAMES; i++) {
        PX_TRY(lay_fast_outputs(workload, workload->held[0].device, &workload->stream_memory[i],
                                &frames[i], 1));
        if (!frames[i].data[0])
            PX_TRY(lay_frames(workload, &workload->outputs[0].desc, NULL, &frames[i], 1));
    }
    return PXL_OK;
}

void px_workload_release_device(PxWorkload *workload) {
    for (uint32_t i = 0; i < PX_TURN_FRAMES; i++) {
        px_cl_host_free(workload->stream_memory[i]);
        workload->stream_memory[i] = NULL;
    }
    for (PxHeldDevice *held = workload->held; held < workload->held + PX_HELD_DEVICES; held++) {
        px_cl_host_free(held->memory);
        px_cl_device_close(held->device);
        *held = (PxHeldDevice){0};
    }
}

pxl_status px_workload_engine(const PxWorkload *workload, const PxChoice *choice,
                              PxEngine **engine) {
    pxl_status status = px_engine_create(&workload->request, choice, engine);
    for (uint32_t i = 0; i < 2 && status == PXL_OK; i++) {
        px_watchdog_step(workload->watchdog, workload->watchdog->suspect);
        status = px_workload_run_timed(workload, *engine, i == 0, true, NULL);
    }
    uint64_t state = 0;
    if (status == PXL_OK)
        status = px_engine_hash_state(*engine, &state);
    if (status == PXL_OK && state != workload->expected_state)
        status = px_fail(PXL_ERROR_DEVICE, "it left wrong pixels for the next frame");
    if (status != PXL_OK) {
        px_engine_destroy(*engine);
        *engine = NULL;
    }
    return status;
}

pxl_status px_workload_consume(const PxWorkload *workload, const pxl_frame *output) {
    const pxl_tune_options *options = &workload->watchdog->options;
    if (options->consume)
        return options->consume(options->context, output);
    px_read_every_byte(output);
    return PXL_OK;
}

pxl_status px_workload_run(PxWorkload *workload, PxEngine *engine) {
    workload->turn = (workload->turn + 1) % workload->turns;
    PX_TRY(run_frames(workload, engine, false, NULL));
    for (uint32_t i = 0; i < workload->batch; i++)
        PX_TRY(px_workload_consume(workload, &outputs_for(workload, engine)[i]));
    return PXL_OK;
}
