#include "tune/rig.h"

#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "image/desc.h"

enum { READ_CHUNK_BYTES = 4096, MOST_TURNS = 4, MOST_PIXELS_IN_TURNS = 16 << 20 };

/* An engine's clock takes no context. */
static _Thread_local const PxWatch *timing_watch;

static int64_t read_timing_watch(void) {
    return px_watch_now(timing_watch);
}

static uint8_t *row_of(const pxl_frame *frame, uint32_t plane, uint32_t y) {
    return frame->data[plane] + (ptrdiff_t)y * frame->stride[plane];
}

static void fill_with_noise(const pxl_frame *frame, uint64_t seed) {
    for (uint32_t plane = 0; plane < PXL_MAX_PLANES; plane++) {
        const size_t bytes = pxl_plane_row_bytes(&frame->desc, plane);
        for (uint32_t y = 0, rows = pxl_plane_rows(&frame->desc, plane); y < rows; y++) {
            for (size_t x = 0; x < bytes; x += sizeof(uint32_t)) {
                const uint32_t noise = px_next_random(&seed);
                memcpy(row_of(frame, plane, y) + x, &noise, PX_MIN(bytes - x, sizeof noise));
            }
        }
    }
}

/* Lays frames one after the other in `memory`, or in the rig's own if that is NULL. */
static pxl_status lay_frames(PxRig *rig, const pxl_desc *desc, uint8_t *memory, pxl_frame *frames,
                             uint32_t count) {
    size_t bytes = 0;
    PX_TRY(pxl_frame_wrap(NULL, desc, NULL, 0, 0, &bytes));
    memory = memory ? memory : px_arena_pixels(&rig->arena, count, bytes);
    if (!memory)
        return px_out_of_memory();
    for (uint32_t i = 0; i < count; i++)
        PX_TRY(pxl_frame_wrap(&frames[i], desc, memory + i * bytes, 0, 0, NULL));
    return PXL_OK;
}

static pxl_frame *outputs_for(const PxRig *rig, const PxEngine *engine) {
    return rig->outputs + (rig->device_memory && px_engine_device(engine) ? rig->batch : 0);
}

static pxl_status run_frames(const PxRig *rig, PxEngine *engine, bool decoy, pxl_timing *timing) {
    timing_watch = rig->watch;
    return px_engine_run(engine, decoy ? &rig->decoy : rig->inputs + rig->turn,
                         outputs_for(rig, engine), decoy ? 1 : rig->batch, timing);
}

static uint64_t hash_results(const PxRig *rig, const PxEngine *engine, bool decoy) {
    const pxl_measures *measures = &px_engine_graph(engine)->memory->measures;
    uint64_t hash = px_hash(PX_HASH_START, measures->histogram, sizeof measures->histogram);
    hash = px_hash(hash, &measures->changed, sizeof measures->changed);
    for (uint32_t i = 0; i < (decoy ? 1 : rig->batch); i++) {
        const uint64_t pixels = pxl_frame_hash(&outputs_for(rig, engine)[i]);
        hash = px_hash(hash, &pixels, sizeof pixels);
    }
    return hash;
}

pxl_status px_rig_run_timed(const PxRig *rig, PxEngine *engine, bool decoy, bool check,
                            pxl_timing *timing) {
    PX_TRY(run_frames(rig, engine, decoy, timing));
    if (check && hash_results(rig, engine, decoy) != rig->expected[!decoy])
        return px_fail(PXL_ERROR_DEVICE, "it gave wrong pixels");
    return PXL_OK;
}

static pxl_status make_frames(PxRig *rig, const PxGraph *graph, const pxl_frame *sample) {
    const uint64_t fitting =
        MOST_PIXELS_IN_TURNS / ((uint64_t)graph->input.width * graph->input.height);
    const bool ordinary = rig->watch->options.ordinary_input || !sample->data[0];
    rig->turns = ordinary ? (uint32_t)px_clamp((int32_t)fitting, 1, MOST_TURNS) : 1;
    const uint32_t count = rig->batch + rig->turns - 1;
    rig->inputs = PX_NEW(&rig->arena, pxl_frame, count);
    rig->outputs = PX_NEW(&rig->arena, pxl_frame, (uint64_t)2 * rig->batch);
    if (!rig->inputs || !rig->outputs)
        return px_out_of_memory();
    PX_TRY(lay_frames(rig, &graph->output, NULL, rig->outputs, rig->batch));
    PX_TRY(lay_frames(rig, &graph->input, NULL, &rig->decoy, 1));
    fill_with_noise(&rig->decoy, 1);
    rig->inputs[0] = *sample;
    if (!sample->data[0]) {
        PX_TRY(lay_frames(rig, &graph->input, NULL, rig->inputs, 1));
        fill_with_noise(rig->inputs, 2);
    }
    /* A caption's clock must stand still. */
    rig->inputs[0].wall_clock_ns = rig->decoy.wall_clock_ns = px_wall_clock_ns();
    PX_TRY(lay_frames(rig, &graph->input, NULL, rig->inputs + 1, rig->turns - 1));
    for (uint32_t i = 1; i < rig->turns; i++)
        PX_TRY(pxl_frame_copy(rig->inputs, &rig->inputs[i]));
    for (uint32_t i = rig->turns; i < count; i++)
        rig->inputs[i] = rig->inputs[i - rig->turns];
    return PXL_OK;
}

PxRequest px_request_of(const char *stages, const pxl_desc *input,
                        const pxl_pipeline_options *options) {
    return (PxRequest){stages, *input, options ? *options : (pxl_pipeline_options){0}};
}

pxl_status px_rig_open(PxRig *rig, PxWatch *watch, const PxRequest *request,
                       const pxl_frame *sample) {
    *rig = (PxRig){.watch = watch, .request = *request};
    rig->request.survive_device = rig->request.options.overlap = false;
    rig->request.now_ns = read_timing_watch;
    rig->batch = PX_MAX(request->options.batch, 1U);
    px_watch_tell(watch, "running", "the scalar code");

    PxEngine *scalar = NULL;
    PX_TRY(px_engine_create(&rig->request, &(PxChoice){.cpu = {PXL_BACKEND_SCALAR}}, &scalar));
    pxl_status status = make_frames(rig, px_engine_graph(scalar), sample);
    for (uint32_t i = 0; i < 2 && status == PXL_OK; i++) {
        status = run_frames(rig, scalar, i == 0, NULL);
        rig->expected[i] = status == PXL_OK ? hash_results(rig, scalar, i == 0) : 0;
    }
    for (const PxNode *node = px_engine_graph(scalar)->nodes; node; node = node->next)
        rig->remembers |= node->prepare || node->finish;
    px_engine_destroy(scalar);
    return status;
}

void px_rig_close(PxRig *rig) {
    px_arena_free(&rig->arena);
}

pxl_status px_rig_hold_device(PxRig *rig, uint32_t index) {
    PX_TRY(px_cl_device_open(index, &rig->device));
    const pxl_desc *desc = &rig->outputs[0].desc;
    size_t bytes = 0;
    uint8_t *memory = NULL;
    PX_TRY(pxl_frame_wrap(NULL, desc, NULL, 0, 0, &bytes));
    /* Like pxl_fast_frames_alloc, it does without if the device has none to spare. */
    if (!rig->watch->options.fast_output ||
        px_cl_host_alloc(rig->device, bytes * rig->batch, &rig->device_memory, &memory) != PXL_OK)
        return PXL_OK;
    return lay_frames(rig, desc, memory, rig->outputs + rig->batch, rig->batch);
}

void px_rig_release_device(PxRig *rig) {
    px_cl_host_free(rig->device_memory);
    px_cl_device_close(rig->device);
    rig->device_memory = NULL;
    rig->device = NULL;
}

pxl_status px_rig_engine(const PxRig *rig, const PxChoice *choice, PxEngine **engine) {
    pxl_status status = px_engine_create(&rig->request, choice, engine);
    for (uint32_t i = 0; i < 2 && status == PXL_OK; i++) {
        px_watch_step(rig->watch, rig->watch->suspect);
        status = px_rig_run_timed(rig, *engine, i == 0, true, NULL);
    }
    if (status != PXL_OK) {
        px_engine_destroy(*engine);
        *engine = NULL;
    }
    return status;
}

/* A device's memory may be uncached, and then reading it is the larger part of the job. */
static void read_every_byte(const pxl_frame *frame) {
    static void *(*volatile const copy)(void *, const void *, size_t) = memcpy;
    uint8_t chunk[READ_CHUNK_BYTES];
    size_t bytes = 0;
    (void)pxl_frame_wrap(NULL, &frame->desc, NULL, 0, 0, &bytes);
    for (size_t at = 0; at < bytes; at += sizeof chunk)
        copy(chunk, frame->data[0] + at, PX_MIN(bytes - at, sizeof chunk));
}

pxl_status px_rig_run(PxRig *rig, PxEngine *engine) {
    rig->turn = (rig->turn + 1) % rig->turns;
    const pxl_tune_options *options = &rig->watch->options;
    PX_TRY(run_frames(rig, engine, false, NULL));
    for (uint32_t i = 0; i < rig->batch; i++) {
        const pxl_frame *output = &outputs_for(rig, engine)[i];
        if (options->consume)
            PX_TRY(options->consume(options->context, output));
        else
            read_every_byte(output);
    }
    return PXL_OK;
}
