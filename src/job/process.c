#include "job/process.h"

#include <stdlib.h>

pxl_status px_processor_init(PxProcessor *processor, PxPipelines *pipelines) {
    *processor = (PxProcessor){.pipelines = pipelines};
    processor->inputs = calloc(pipelines->setup->batch, sizeof *processor->inputs);
    return processor->inputs ? PXL_OK : px_out_of_memory();
}

void px_processor_free(PxProcessor *processor) {
    free(processor->inputs);
}

/* The outputs for which the part has to run on this frame. */
static PxOutputSet served_by(const PxPart *part, const PxFrame *frame) {
    return frame->state == PX_FRAME_GOOD ? part->outputs & ~frame->forwarded : 0;
}

static bool check_part(const PxPipelines *pipelines, const PxPart *part, PxFrame *frame,
                       pxl_status status) {
    return px_frame_check_step(frame, pipelines->setup, px_set_first(part->outputs), status);
}

static pxl_status keep_measures(PxFrame *frame, uint32_t output, const pxl_measures *found) {
    PxFrameOutput *own = &frame->outputs[output];
    if (!own->measures && !(own->measures = malloc(sizeof *own->measures)))
        return px_out_of_memory();
    *own->measures = *found;
    frame->measured |= 1U << output;
    return PXL_OK;
}

/* Gives the part's outputs frame `index` of the block. */
static void keep_result(const PxPipelines *pipelines, const PxPart *part, PxFrame *frame,
                        PxBlock *block, uint32_t index) {
    const uint32_t output = px_set_first(part->outputs);
    PxFrameOutput *own = &frame->outputs[output];
    own->pixels = block->frames[index];
    own->block = px_block_retain(block);
    own->mapping = pxl_pipeline_mapping(part->pipeline);
    if (px_set_has(pipelines->stages->measuring, output))
        check_part(pipelines, part, frame,
                   keep_measures(frame, output, pxl_pipeline_measures(part->pipeline)));
}

static const pxl_frame *input_of(const PxPart *part, const PxFrame *frame) {
    return &frame->outputs[px_set_first(served_by(part, frame))].input;
}

static pxl_status run_pipeline(pxl_pipeline *pipeline, const pxl_frame *inputs, pxl_frame *outputs,
                               uint32_t count, pxl_timing *total) {
    if (!total)
        return pxl_pipeline_run_batch(pipeline, inputs, outputs, count);
    pxl_timing timing = {0};
    const pxl_status status = pxl_pipeline_run_timed(pipeline, inputs, outputs, count, &timing);
    total->upload_ns += timing.upload_ns;
    total->kernels_ns += timing.kernels_ns;
    total->readback_ns += timing.readback_ns;
    total->device_ns += timing.device_ns;
    total->kernel_bytes += timing.kernel_bytes;
    return status;
}

/* Runs `first`, for which the part is planned, and the frames after it that fit the same plan.
 * Returns the frame after those. */
static PxFrame *run_batch(PxProcessor *processor, PxPart *part, PxFrame *first,
                          const PxFrame *limit, pxl_timing *timing) {
    PxPipelines *pipelines = processor->pipelines;
    /* A pipeline keeps the measures of one frame only. */
    if (part->outputs & pipelines->stages->measuring)
        limit = first + 1;
    PxFrame *end = first;
    uint32_t count = 0;
    for (; end < limit; end++) {
        if (!served_by(part, end))
            continue;
        if (!px_part_fits(pipelines, part, end))
            break;
        processor->inputs[count++] = *input_of(part, end);
    }

    PxBlock *block = NULL;
    pxl_status status = px_block_take(&pipelines->blocks, part->pipeline, count, &block);
    if (status == PXL_OK)
        status = run_pipeline(part->pipeline, processor->inputs, block->frames, count, timing);
    uint32_t index = 0;
    for (PxFrame *frame = first; frame < end; frame++)
        if (served_by(part, frame) && check_part(pipelines, part, frame, status))
            keep_result(pipelines, part, frame, block, index++);
    px_block_release(block);
    px_part_say_notes(pipelines, part);
    return end;
}

void px_process(PxProcessor *processor, PxFrame *frames, uint32_t count, pxl_timing *timing) {
    PxPipelines *pipelines = processor->pipelines;
    const PxFrame *end = frames + count;
    for (PxFrame *frame = frames; frame < end; frame++)
        px_pipelines_tell_forwarding(pipelines, frame);
    for (PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++)
        for (PxFrame *frame = frames; frame < end;)
            frame = served_by(part, frame) && px_part_plan(pipelines, part, frame)
                        ? run_batch(processor, part, frame, end, timing)
                        : frame + 1;
    for (PxFrame *frame = frames; frame < end; frame++)
        px_trigger_decide(&processor->trigger, pipelines->setup, frame);
}

bool px_can_overlap(const PxProcessor *processor, const PxFrame *frame) {
    const PxPipelines *pipelines = processor->pipelines;
    bool on_device = false;
    for (const PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count;
         part++) {
        if (!served_by(part, frame))
            continue;
        if (!px_part_fits(pipelines, part, frame))
            return false;
        on_device |= part->on_device;
    }
    return on_device && pipelines->options[0].overlap;
}

static void submit_part(PxPipelines *pipelines, const PxPart *part, PxFrame *frame) {
    PxBlock *block = NULL;
    pxl_status status = px_block_take(&pipelines->blocks, part->pipeline, 1, &block);
    if (status == PXL_OK)
        status = pxl_pipeline_submit(part->pipeline, input_of(part, frame), block->frames);
    if (check_part(pipelines, part, frame, status)) {
        frame->submitted |= part->outputs;
        keep_result(pipelines, part, frame, block, 0);
    }
    px_block_release(block);
}

void px_process_submit(PxProcessor *processor, PxFrame *frame) {
    PxPipelines *pipelines = processor->pipelines;
    px_pipelines_tell_forwarding(pipelines, frame);
    for (PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++)
        if (served_by(part, frame))
            submit_part(pipelines, part, frame);
    px_trigger_decide(&processor->trigger, pipelines->setup, frame);
}

void px_process_collect(PxProcessor *processor, PxFrame *frame) {
    PxPipelines *pipelines = processor->pipelines;
    for (PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++) {
        if (!(frame->submitted & part->outputs))
            continue;
        check_part(pipelines, part, frame, pxl_pipeline_collect(part->pipeline));
        px_part_say_notes(pipelines, part);
    }
    frame->submitted = 0;
}
