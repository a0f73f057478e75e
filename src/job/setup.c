#include "job/setup.h"

#include "base/cpu_features.h"
#include "base/maths.h"
#include "engine/turns.h"
#include "io/path.h"
#include "io/read/inputs.h"
#include "job/no_signal.h"
#include "job/workers.h"

/* Unless the options say, it is one more than the cores: the extra worker fills in while another
 * waits for its turn or for I/O. */
static uint32_t count_most_workers(const pxl_job_options *options) {
    /* A frame that waited behind another would not be the latest. */
    if (options->source.camera.latest || options->frames == 1)
        return 1;
    const uint32_t cores = px_allowed_cores();
    const uint32_t asked = options->pipeline.threads;
    return PX_MIN(asked ? asked : cores + (cores > 1), (uint32_t)PX_MAX_WORKERS);
}

/* Most of these only wait, so they may be more than the threads. A camera gets no more buffers for
 * a way that the job is unlikely to take. */
static uint32_t count_turn_workers(const PxSetup *setup) {
    const pxl_job_options *options = &setup->options;
    if (options->source.camera.latest || options->frames == 1 || setup->batch > 1)
        return 1;
    return px_input_is_camera(options->inputs[0])
               ? PX_MIN(setup->most_workers, (uint32_t)PX_TURN_FRAMES)
               : PX_TURN_FRAMES;
}

static uint32_t count_most_held(const PxSetup *setup) {
    const pxl_job_options *options = &setup->options;
    if (options->dry_run)
        return PX_MAX_SAMPLES;
    const uint32_t held = PX_MAX(setup->most_workers * setup->batch, setup->turn_workers);
    /* Each costs a camera a buffer of scarce memory, in which a frame can grow old. */
    return px_input_is_camera(options->inputs[0]) ? PX_MIN(held, (uint32_t)PX_MAX_HELD_LIVE) : held;
}

static pxl_status open_source(PxSetup *setup) {
    const pxl_job_options *options = &setup->options;
    pxl_source_options source = options->source;
    source.max_held = count_most_held(setup);
    source.test_frames = source.test_frames ? source.test_frames : options->frames;
    source.note = px_events_pass_note;
    source.note_context = setup->events;
    if (!setup->borrows_source) {
        PX_TRY(
            pxl_source_open_list(options->inputs, options->input_count, &source, &setup->source));
        px_source_watch(setup->source, px_events_watch_source, setup->events);
    }

    pxl_source_info info;
    pxl_source_get_info(setup->source, &info);
    setup->live = info.live;
    setup->several_inputs = info.inputs > 1;
    if (info.live && setup->batch > PX_MAX_HELD_LIVE) {
        setup->batch = PX_MAX_HELD_LIVE;
        px_events_note(setup->events, "a camera lends %d frames at a time, so that is the batch",
                       PX_MAX_HELD_LIVE);
    }
    return PXL_OK;
}

pxl_status px_check_lossless(const PxOutput *output) {
    const pxl_sink_options *sink = &output->options.sink;
    if (!output->info.takes_jpeg)
        return px_fail(PXL_ERROR_USAGE,
                       "%s: --lossless is for JPEG, and this output is %s; give --out-type jpeg",
                       px_output_name(output), pxl_sink_type_name(output->info.type));
    if (sink->quality != 0 || sink->subsampling != 0)
        return px_fail(PXL_ERROR_USAGE,
                       "%s: --lossless keeps the input's quality and subsampling; drop --quality "
                       "and --subsampling",
                       px_output_name(output));
    return PXL_OK;
}

static pxl_status open_output(PxSetup *setup, pxl_job_output options, uint32_t index) {
    options.name = px_arena_string(&setup->strings, options.name ? options.name : "function");
    if (!options.name)
        return px_out_of_memory();
    options.stages = NULL;
    options.sink.dry_run = setup->options.dry_run || px_set_has(setup->unopened, index);
    options.sink.source = setup->source;
    PxSinkOwner owner = {&setup->cancelled,
                         &setup->claims,
                         index,
                         options.optional,
                         .resumes = setup->options.resumes,
                         .news = &setup->events->news,
                         .source = setup->source};
    if (!options.receive && px_names_live_view(options.name)) {
        setup->live_views |= 1U << index;
        options.optional = true;
        owner.optional |= setup->options.output_count > 1;
        setup->only_a_view = !owner.optional;
    }
    setup->optional |= options.optional && !setup->options.dry_run ? 1U << index : 0;
    if (!options.receive)
        PX_TRY(px_claims_add(&setup->claims, index, options.name, &options.sink,
                             px_source_inputs(setup->source)->input[0].name));
    PX_TRY(px_output_open(&setup->outputs[index], &options, setup->events, owner));
    if (options.no_signal)
        PX_TRY(px_no_signal_create(&setup->outputs[index], setup->events));
    if (options.keep_metadata && !setup->outputs[index].info.takes_jpeg)
        return px_fail(PXL_ERROR_USAGE, "%s: --keep-metadata is for JPEG, and this output is %s",
                       px_output_name(&setup->outputs[index]),
                       pxl_sink_type_name(setup->outputs[index].info.type));
    return options.lossless ? px_check_lossless(&setup->outputs[index]) : PXL_OK;
}

pxl_status px_setup_open(PxSetup *setup, const pxl_job_options *options, PxEvents *events) {
    setup->options = *options;
    setup->events = events;
    setup->claims = (PxClaims){PTHREAD_MUTEX_INITIALIZER};
    setup->batch = PX_MAX(options->pipeline.batch, 1U);
    setup->most_workers = count_most_workers(options);
    setup->turn_workers = count_turn_workers(setup);
    const char *profile = options->pipeline.profile;
    if (profile && !(setup->options.pipeline.profile = px_arena_string(&setup->strings, profile)))
        return px_out_of_memory();
    PX_TRY(open_source(setup));
    for (uint32_t i = 0; i < options->output_count; i++)
        PX_TRY(open_output(setup, options->outputs[i], setup->output_count++));
    /* These point into the caller's memory. */
    setup->options.inputs = NULL;
    setup->options.outputs = NULL;
    setup->options.first = NULL;
    setup->options.source.camera.controls = NULL;
    return PXL_OK;
}

void px_setup_close(PxSetup *setup) {
    for (uint32_t i = 0; i < setup->output_count; i++)
        px_output_abandon(&setup->outputs[i]);
    if (!setup->borrows_source)
        pxl_source_close(setup->source);
    px_arena_free(&setup->strings);
}

pxl_pipeline_options px_output_options(const PxSetup *setup, uint32_t output) {
    pxl_pipeline_options options = setup->options.pipeline;
    options.accept = setup->outputs[output].info.accept;
    options.batch = setup->batch;
    options.overlap = options.tune = false;
    return options;
}
