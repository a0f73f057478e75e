#include "job/pipelines.h"

#include <stdlib.h>
#include <string.h>

#include "image/desc.h"
#include "pipeline/pipeline.h"

/* Tuning takes any number, so one that a pipeline would refuse is left out. */
static double timeout_of_tuning(const pxl_tune_options *tuning) {
    const pxl_pipeline_options options = {.driver_timeout_s = tuning->timeout_s};
    PxGuardOptions guard;
    return px_guard_of_options(&options, &guard) == PXL_OK ? tuning->timeout_s : 0;
}

void px_pipelines_init(PxPipelines *pipelines, const PxSetup *setup, const PxStages *stages) {
    *pipelines = (PxPipelines){.setup = setup, .stages = stages};
    pthread_mutex_init(&pipelines->blocks.lock, NULL);
    for (uint32_t i = 0; i < setup->output_count; i++) {
        pipelines->options[i] = px_output_options(setup, i);
        if (pipelines->options[i].driver_timeout_s == 0)
            pipelines->options[i].driver_timeout_s = timeout_of_tuning(&setup->options.tuning);
    }
}

void px_pipelines_allow_overlap(PxPipelines *pipelines) {
    for (uint32_t i = 0; i < pipelines->setup->output_count; i++)
        pipelines->options[i].overlap = true;
}

static void drop_pipeline(PxPipelines *pipelines, PxPart *part) {
    if (part->pipeline) {
        if (part->on_device && !px_engine_device(part->pipeline->engine))
            pipelines->device_failed |= part->share.outputs;
        px_block_pool_flush(&pipelines->blocks);
    }
    pxl_pipeline_destroy(part->pipeline);
    part->pipeline = NULL;
    part->notes_said = 0;
    part->on_device = false;
}

static void free_parts(PxPipelines *pipelines) {
    for (PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++) {
        drop_pipeline(pipelines, part);
        pxl_tune_report_free(part->tuning);
    }
}

void px_pipelines_free(PxPipelines *pipelines) {
    free_parts(pipelines);
    px_block_pool_flush(&pipelines->blocks);
    pthread_mutex_destroy(&pipelines->blocks.lock);
    free(pipelines->unsaved.data);
}

/* Takes the part that has this share out of the list, or else gives an empty one. */
static PxPart take_part(PxPipelines *pipelines, PxShare share) {
    PxPart taken = {0};
    for (PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++) {
        if (part->share.outputs == share.outputs && part->share.span.begin == share.span.begin &&
            part->share.span.end == share.span.end) {
            taken = *part;
            *part = (PxPart){0};
        }
    }
    taken.share = share;
    taken.has_current_text =
        taken.pipeline && strcmp(px_engine_stages(taken.pipeline->engine),
                                 pipelines->stages->text[px_set_first(share.outputs)]) == 0;
    return taken;
}

void px_pipelines_arrange(PxPipelines *pipelines, const PxFrame *frame) {
    if (frame->kind == pipelines->kind)
        return;
    PxShare shares[PX_MAX_PARTS];
    PxPart parts[PX_MAX_PARTS];
    const uint32_t count = px_find_shares(pipelines->setup, pipelines->stages, frame, shares);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = take_part(pipelines, shares[i]);
    free_parts(pipelines);
    memcpy(pipelines->parts, parts, count * sizeof *parts);
    pipelines->count = count;
    pipelines->kind = frame->kind;
}

static bool suits_input(const PxPipelines *pipelines, const PxPart *part, const PxFrame *frame) {
    if (!part->pipeline || !px_desc_equal(&part->input, &px_chain_input(part, frame)->desc))
        return false;
    /* What a stage remembers of one file, such as its white balance, must not affect the next. The
     * exception is an output that detects motion, which compares across files. */
    return frame->packet.name == part->file ||
           !px_engine_graph(part->pipeline->engine)->remembers ||
           (part->share.outputs & pipelines->stages->detecting_motion) != 0;
}

bool px_part_fits(const PxPipelines *pipelines, const PxPart *part, const PxFrame *frame) {
    return part->has_current_text && suits_input(pipelines, part, frame);
}

void px_part_say_notes(const PxPipelines *pipelines, PxPart *part) {
    for (const char *note; (note = pxl_pipeline_note(part->pipeline, part->notes_said)) != NULL;
         part->notes_said++) {
        pxl_plan plan;
        pxl_pipeline_plan(part->pipeline, &plan);
        /* The note about a device's failure is a pipeline's last. */
        if (px_events_note_once(pipelines->setup->events, note) && plan.device_failed &&
            !pxl_pipeline_note(part->pipeline, part->notes_said + 1))
            px_events_send(pipelines->setup->events,
                           (pxl_event){PXL_EVENT_DEVICE_FAILED, note, PXL_ERROR_DEVICE});
    }
}

static pxl_job_part describe_part(const PxPipelines *pipelines, const PxPart *part) {
    const PxSpan span = part->share.span;
    const uint32_t end =
        span.end ? span.end : pipelines->stages->count[px_set_first(part->share.outputs)];
    return (pxl_job_part){part->pipeline, part->tuning, span.begin, end - span.begin,
                          part->share.outputs};
}

pxl_route px_pipelines_route(const PxPipelines *pipelines, const PxFrame *frame, uint32_t output) {
    const PxOutput *own = &pipelines->setup->outputs[output];
    pxl_route route = {.name = own->options.name,
                       .stages = pipelines->stages->text[output],
                       .sink = &own->info,
                       .options = &pipelines->options[output],
                       .packet = &frame->packet,
                       .input = &frame->outputs[output].input,
                       .decode = frame->outputs[output].request,
                       .forwarded = px_set_has(frame->forwarded, output),
                       .copy_reason = frame->outputs[output].copy_reason,
                       .uncopied = frame->outputs[output].uncopied};
    if (px_move_is_set(&frame->outputs[output].move))
        route.lossless = &frame->outputs[output].moved.frame.desc;
    for (const PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++)
        if (px_set_has(part->share.outputs, output))
            *(px_part_is_shared(part) ? &route.shared[route.shared_count++] : &route.own) =
                describe_part(pipelines, part);
    return route;
}

static void tell_route(const PxPipelines *pipelines, const PxFrame *frame, uint32_t output) {
    const pxl_route route = px_pipelines_route(pipelines, frame, output);
    px_events_send(pipelines->setup->events,
                   (pxl_event){PXL_EVENT_PLANNED, .output = output, .route = &route});
}

PxRequest px_part_request(const PxPipelines *pipelines, const PxPart *part, const PxFrame *frame) {
    const uint32_t output = px_set_first(part->share.outputs);
    PxRequest request = {pipelines->stages->text[output], px_chain_input(part, frame)->desc,
                         pipelines->options[output], .span = part->share.span,
                         .is_stream = pipelines->is_stream && !px_part_is_shared(part)};
    const pxl_desc *first = &pipelines->first_output[output];
    if (pipelines->device_failed & part->share.outputs)
        request.options.backend = PXL_BACKEND_CPU;
    if (first->format && pipelines->setup->outputs[output].info.uniform)
        request.options.accept = (pxl_accept){{first->format}, first->matrix, first->range};
    return request;
}

static pxl_status create_pipeline(PxPipelines *pipelines, PxPart *part, const PxFrame *frame) {
    drop_pipeline(pipelines, part);
    const PxRequest request = px_part_request(pipelines, part, frame);
    PX_TRY(px_pipeline_create_with(request, &pipelines->unsaved, &part->pipeline));
    part->input = request.input;
    part->file = frame->packet.name;
    pxl_plan plan;
    pxl_pipeline_plan(part->pipeline, &plan);
    part->on_device = plan.device != NULL;
    for (uint32_t i = 0; i < pipelines->setup->output_count && !px_part_is_shared(part); i++) {
        if (px_set_has(part->share.outputs, i) && !pipelines->first_output[i].format)
            pipelines->first_output[i] = *pxl_pipeline_output(part->pipeline);
        if (px_set_has(part->share.outputs & frame->due, i))
            tell_route(pipelines, frame, i);
    }
    return PXL_OK;
}

bool px_part_plan(PxPipelines *pipelines, PxPart *part, PxFrame *frame) {
    if (px_part_fits(pipelines, part, frame))
        return true;
    const char *text = pipelines->stages->text[px_set_first(part->share.outputs)];
    const bool updated =
        suits_input(pipelines, part, frame) && pxl_pipeline_update(part->pipeline, text) == PXL_OK;
    part->notes_said = 0;
    part->has_current_text =
        updated || px_frame_check_step(frame, pipelines->setup, part->share.outputs & frame->due,
                                       create_pipeline(pipelines, part, frame));
    return part->has_current_text;
}

/* An output that forwards shares nothing, so its part is its own. */
void px_pipelines_tell_forwarding(PxPipelines *pipelines, PxFrame *frame) {
    for (PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++) {
        const uint32_t output = px_set_first(part->share.outputs);
        if (frame->state != PX_FRAME_GOOD ||
            !px_set_has(frame->due & frame->forwarded & ~pipelines->forwarding_told, output))
            continue;
        pipelines->forwarding_told |= 1U << output;
        /* A named back end that is missing is an error even where it has nothing to do. */
        if (pipelines->options[output].backend == PXL_BACKEND_OPENCL && !part->pipeline)
            px_part_plan(pipelines, part, frame);
        else
            tell_route(pipelines, frame, output);
    }
}
