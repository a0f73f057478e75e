#include "job/tuning.h"

#include <stdlib.h>

#include "pipeline/pipeline.h"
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

/* A part after shared stages is tuned on their result. That is made here on one CPU thread, which
 * leaves the process free to fork. */
static pxl_status make_handover(const PxPipelines *pipelines, const PxPart *part,
                                const PxFrame *frame, pxl_frame *handed) {
    PxRequest request = px_part_request(pipelines, part, frame);
    request.span = (PxSpan){0, part->share.span.begin};
    request.options = (pxl_pipeline_options){PXL_BACKEND_CPU, .threads = 1,
                                             .max_pixels = request.options.max_pixels,
                                             .file_store = request.options.file_store};
    pxl_pipeline *pipeline = NULL;
    PX_TRY(px_pipeline_create(request, &pipeline));
    pxl_status status = pxl_frame_alloc(handed, pxl_pipeline_output(pipeline));
    if (status == PXL_OK)
        status = pxl_pipeline_run(pipeline, px_chain_input(part, frame), handed);
    pxl_pipeline_destroy(pipeline);
    return status;
}

static pxl_status keep_unsaved(PxPipelines *pipelines, const PxUnsaved *unsaved) {
    PxText merged = {0};
    PX_TRY(px_profile_merge(&pipelines->unsaved, &unsaved->entry, &merged));
    if (pipelines->unsaved.bytes == 0)
        px_events_note(pipelines->setup->events, PX_UNSAVED_NOTE, unsaved->why);
    free(pipelines->unsaved.data);
    pipelines->unsaved = merged;
    return PXL_OK;
}

/* A job that is `to_run` needs no file for the result. */
static pxl_status tune_part(PxPipelines *pipelines, PxPart *part, const PxFrame *frame,
                            pxl_tune_options options, bool to_run) {
    const pxl_sink_info *sink = &pipelines->setup->outputs[px_set_first(part->share.outputs)].info;
    const bool follows = part->share.parent != PX_NO_PARENT;
    Tuner tuner = {pipelines->setup};
    PxUnsaved unsaved = {0};
    pxl_frame handed = {0};
    pxl_status status = follows ? make_handover(pipelines, part, frame, &handed) : PXL_OK;
    if (status == PXL_OK && sink->takes_jpeg && !sink->encoder && !px_part_is_shared(part))
        status = pxl_encoder_create(sink->quality, &tuner.encoder);
    options.context = &tuner;
    options.consume = tuner.encoder ? encode : NULL;
    options.ordinary_input = follows || !pipelines->setup->live;
    pxl_tune_report_free(part->tuning);
    part->tuning = NULL;
    const PxRequest request = px_part_request(pipelines, part, frame);
    /* Without a child, the tuner would look for the entry's device unguarded. */
    bool driver_is_lost = false;
    if (status == PXL_OK && to_run && !options.isolate)
        status = px_entry_driver_is_lost(&request, &driver_is_lost);
    if (status == PXL_OK && !driver_is_lost)
        status = px_tune(&request, follows ? &handed : px_chain_input(part, frame), &options,
                         to_run ? &unsaved : NULL, &part->tuning);
    if (status == PXL_OK && unsaved.has_entry)
        status = keep_unsaved(pipelines, &unsaved);
    pxl_encoder_destroy(tuner.encoder);
    pxl_frame_free(&handed);
    return status;
}

pxl_status px_tune_parts(PxPipelines *pipelines, PxFrame *frame, bool to_run) {
    px_pipelines_arrange(pipelines, frame);
    uint32_t count = 0;
    for (uint32_t i = 0; i < pipelines->count; i++)
        count += px_part_serves(&pipelines->parts[i], frame) != 0;
    pxl_tune_options options = pipelines->setup->options.tuning;
    options.budget_s =
        (options.budget_s > 0 ? options.budget_s : PX_TUNE_BUDGET_S) / PX_MAX(count, 1U);
    options.if_missing |= to_run;
    options.fast_output = true;
    options.progress = tell_progress;
    options.clock = NULL;
    for (uint32_t i = 0; i < pipelines->count; i++) {
        PxPart *part = &pipelines->parts[i];
        const PxOutputSet served = px_part_serves(part, frame);
        const pxl_status status =
            served ? tune_part(pipelines, part, frame, options, to_run) : PXL_OK;
        /* An optional output's fault is reported when it runs. */
        if (status != PXL_OK && (served & ~pipelines->setup->optional || status == PXL_INTERRUPTED))
            return status;
    }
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
                           (pxl_event){PXL_EVENT_TUNED, .output = px_set_first(part->share.outputs),
                                       .tuning = part->tuning});
    /* A job that is cancelled meanwhile still finishes the frame in hand. */
    return status == PXL_INTERRUPTED && setup->cancelled ? PXL_OK : status;
}
