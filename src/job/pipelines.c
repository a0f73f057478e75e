#include "job/pipelines.h"

#include "pipeline/pipeline.h"

void px_pipelines_init(PxPipelines *pipelines, const PxSetup *setup, const PxStages *stages) {
    *pipelines = (PxPipelines){.setup = setup, .stages = stages, .count = setup->output_count};
    pthread_mutex_init(&pipelines->blocks.lock, NULL);
    for (uint32_t i = 0; i < setup->output_count; i++) {
        pipelines->options[i] = px_output_options(setup, i);
        pipelines->parts[i].outputs = 1U << i;
    }
}

void px_pipelines_allow_overlap(PxPipelines *pipelines) {
    for (uint32_t i = 0; i < pipelines->setup->output_count; i++)
        pipelines->options[i].overlap = true;
}

static void drop_pipeline(PxPipelines *pipelines, PxPart *part) {
    if (part->on_device && !px_engine_device(part->pipeline->engine))
        pipelines->device_failed |= part->outputs;
    if (part->pipeline)
        px_block_pool_flush(&pipelines->blocks);
    pxl_pipeline_destroy(part->pipeline);
    part->pipeline = NULL;
    part->notes_said = 0;
    part->on_device = false;
}

void px_pipelines_free(PxPipelines *pipelines) {
    for (PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++) {
        drop_pipeline(pipelines, part);
        pxl_tune_report_free(part->tuning);
    }
    px_block_pool_flush(&pipelines->blocks);
    pthread_mutex_destroy(&pipelines->blocks.lock);
}

bool px_part_fits(const PxPipelines *pipelines, const PxPart *part, const PxFrame *frame) {
    const pxl_desc *input = &frame->outputs[px_set_first(part->outputs)].input.desc;
    if (!part->pipeline || !pxl_pipeline_fits(part->pipeline, input))
        return false;
    /* What a stage remembers of one file, such as its white balance, must not affect the next. The
     * exception is an output that detects motion, which compares across files. */
    return frame->packet.name == part->file ||
           !px_engine_graph(part->pipeline->engine)->remembers ||
           (part->outputs & pipelines->stages->detecting_motion) != 0;
}

void px_part_say_notes(const PxPipelines *pipelines, PxPart *part) {
    for (const char *note; (note = pxl_pipeline_note(part->pipeline, part->notes_said)) != NULL;
         part->notes_said++)
        px_events_note_once(pipelines->setup->events, note);
}

pxl_route px_pipelines_route(const PxPipelines *pipelines, const PxFrame *frame, uint32_t output) {
    const PxOutput *own = &pipelines->setup->outputs[output];
    const PxPart *part = &pipelines->parts[output];
    return (pxl_route){.name = own->options.name,
                       .stages = pipelines->stages->text[output],
                       .sink = &own->info,
                       .options = &pipelines->options[output],
                       .packet = &frame->packet,
                       .input = &frame->outputs[output].input,
                       .decode = frame->outputs[output].request,
                       .forwarded = px_set_has(frame->forwarded, output),
                       .own = {part->pipeline, part->tuning}};
}

static void tell_route(const PxPipelines *pipelines, const PxFrame *frame, uint32_t output) {
    const pxl_route route = px_pipelines_route(pipelines, frame, output);
    px_events_send(pipelines->setup->events,
                   (pxl_event){PXL_EVENT_PLANNED, .output = output, .route = &route});
}

static pxl_status create_pipeline(PxPipelines *pipelines, PxPart *part, const PxFrame *frame) {
    const uint32_t output = px_set_first(part->outputs);
    pxl_pipeline_options options = pipelines->options[output];
    pxl_desc *first = &pipelines->first_output[output];
    if (pipelines->device_failed & part->outputs)
        options.backend = PXL_BACKEND_CPU;
    if (first->format && pipelines->setup->outputs[output].info.uniform)
        options.accept = (pxl_accept){{first->format}, first->matrix, first->range};
    PX_TRY(pxl_pipeline_create(pipelines->stages->text[output], &frame->outputs[output].input.desc,
                               &options, &part->pipeline));
    if (!first->format)
        *first = *pxl_pipeline_output(part->pipeline);
    return PXL_OK;
}

bool px_part_plan(PxPipelines *pipelines, PxPart *part, PxFrame *frame) {
    if (px_part_fits(pipelines, part, frame))
        return true;
    const uint32_t output = px_set_first(part->outputs);
    drop_pipeline(pipelines, part);
    part->file = frame->packet.name;
    if (!px_frame_check_step(frame, pipelines->setup, output,
                             create_pipeline(pipelines, part, frame)))
        return false;
    pxl_plan plan;
    pxl_pipeline_plan(part->pipeline, &plan);
    part->on_device = plan.device != NULL;
    tell_route(pipelines, frame, output);
    return true;
}

void px_pipelines_tell_forwarding(PxPipelines *pipelines, PxFrame *frame) {
    for (uint32_t i = 0; i < pipelines->setup->output_count && frame->state == PX_FRAME_GOOD; i++) {
        if (!px_set_has(frame->forwarded & ~pipelines->forwarding_told, i))
            continue;
        pipelines->forwarding_told |= 1U << i;
        /* A named back end that is missing is an error even where it has nothing to do. */
        if (pipelines->options[i].backend == PXL_BACKEND_OPENCL && !pipelines->parts[i].pipeline)
            px_part_plan(pipelines, &pipelines->parts[i], frame);
        else
            tell_route(pipelines, frame, i);
    }
}
