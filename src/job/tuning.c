#include "job/tuning.h"

#include "tune/tune.h"

typedef struct Tuner {
    const PxSetup *setup;
    pxl_encoder *encoder;
} Tuner;

static bool tell_progress(void *context, const char *doing) {
    const Tuner *tuner = context;
    px_events_send(tuner->setup->events, (pxl_event){PXL_EVENT_PROGRESS, doing});
    return !tuner->setup->cancelled;
}

static pxl_status encode(void *context, const pxl_frame *output) {
    const Tuner *tuner = context;
    pxl_packet packet = {0};
    return pxl_encoder_run(tuner->encoder, output, &packet);
}

static pxl_status tune_part(const PxPipelines *pipelines, PxPart *part, const PxFrame *frame,
                            pxl_tune_options options) {
    const uint32_t output = px_set_first(part->outputs);
    const pxl_sink_info *sink = &pipelines->setup->outputs[output].info;
    Tuner tuner = {pipelines->setup};
    if (sink->takes_jpeg)
        PX_TRY(pxl_encoder_create(sink->quality, &tuner.encoder));
    options.context = &tuner;
    options.consume = tuner.encoder ? encode : NULL;
    pxl_tune_report_free(part->tuning);
    const pxl_status status =
        pxl_tune(pipelines->stages->text[output], &frame->outputs[output].input,
                 &pipelines->options[output], &options, &part->tuning);
    pxl_encoder_destroy(tuner.encoder);
    return status;
}

/* A forwarded JPEG has nothing to tune. */
static bool needs_tuning(const PxPart *part, const PxFrame *frame) {
    return (part->outputs & ~frame->forwarded) != 0;
}

pxl_status px_tune_parts(PxPipelines *pipelines, PxFrame *frame, bool if_missing) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < pipelines->count; i++)
        count += needs_tuning(&pipelines->parts[i], frame);
    pxl_tune_options options = pipelines->setup->options.tuning;
    options.budget_s =
        (options.budget_s > 0 ? options.budget_s : PX_TUNE_BUDGET_S) / PX_MAX(count, 1U);
    options.if_missing |= if_missing;
    options.fast_output = true;
    options.ordinary_input = !pipelines->setup->live;
    options.progress = tell_progress;
    options.clock = NULL;
    for (uint32_t i = 0; i < pipelines->count; i++)
        if (needs_tuning(&pipelines->parts[i], frame))
            PX_TRY(tune_part(pipelines, &pipelines->parts[i], frame, options));
    return PXL_OK;
}

pxl_status px_tune_if_asked(PxPipelines *pipelines, PxFrame *frame) {
    const PxSetup *setup = pipelines->setup;
    const pxl_pipeline_options *asked = &setup->options.pipeline;
    if (!asked->tune)
        return PXL_OK;
    if (asked->backend != PXL_BACKEND_AUTO) {
        px_events_note(setup->events,
                       "--tune does nothing with --backend %s; only auto follows the profile",
                       pxl_backend_name(asked->backend));
        return PXL_OK;
    }
    const pxl_status status = px_tune_parts(pipelines, frame, true);
    for (const PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++)
        if (part->tuning)
            px_events_send(setup->events,
                           (pxl_event){PXL_EVENT_TUNED, .output = px_set_first(part->outputs),
                                       .tuning = part->tuning});
    /* A job that is cancelled meanwhile still finishes the frame in hand. */
    return status == PXL_INTERRUPTED && setup->cancelled ? PXL_OK : status;
}
