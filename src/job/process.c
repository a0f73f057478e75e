#include "job/process.h"

#include <stdlib.h>
#include <string.h>

#include "pipeline/pipeline.h"

pxl_status px_processor_init(PxProcessor *processor, PxPipelines *pipelines) {
    *processor = (PxProcessor){.pipelines = pipelines};
    processor->inputs = calloc(pipelines->setup->batch, sizeof *processor->inputs);
    return processor->inputs ? PXL_OK : px_out_of_memory();
}

void px_processor_free(PxProcessor *processor) {
    free(processor->inputs);
}

static bool check_part(const PxPipelines *pipelines, const PxPart *part, PxFrame *frame,
                       pxl_status status) {
    return px_frame_check_step(frame, pipelines->setup, part->share.outputs & frame->due, status);
}

static bool measures(const PxPart *part) {
    return (px_engine_graph(part->pipeline->engine)->traits & PX_MEASURES) != 0;
}

/* An output's measures come from all of its parts, and a later stage replaces an earlier one's. */
static pxl_status add_measures(PxFrame *frame, uint32_t output, const pxl_measures *found) {
    PxFrameOutput *own = &frame->outputs[output];
    if (!own->measures && !(own->measures = malloc(sizeof *own->measures)))
        return px_out_of_memory();
    pxl_measures *all = own->measures;
    if (!px_set_has(frame->measured, output))
        *all = (pxl_measures){0};
    frame->measured |= 1U << output;
    if (found->has_motion) {
        all->has_motion = true;
        all->motion = found->motion;
        all->changed = found->changed;
        all->box = found->box;
    }
    if (found->balance[0] > 0)
        memcpy(all->balance, found->balance, sizeof all->balance);
    if (found->has_stats) {
        all->has_stats = true;
        all->mean = found->mean;
        all->min = found->min;
        all->max = found->max;
        memcpy(all->histogram, found->histogram, sizeof all->histogram);
    }
    return PXL_OK;
}

/* Gives frame `index` of the block to the part's outputs, or to the parts after it. */
static void keep_result(const PxPipelines *pipelines, const PxPart *part, PxFrame *frame,
                        PxBlock *block, uint32_t index) {
    if (px_part_is_shared(part))
        frame->handovers[part - pipelines->parts] =
            (PxHandover){px_block_retain(block), &block->frames[index]};
    for (uint32_t i = 0; i < pipelines->setup->output_count; i++) {
        PxFrameOutput *own = &frame->outputs[i];
        if (!px_set_has(px_part_serves(part, frame), i))
            continue;
        if (!px_part_is_shared(part)) {
            own->pixels = block->frames[index];
            own->block = px_block_retain(block);
            own->mapping = pxl_pipeline_mapping(part->pipeline);
        }
        if (measures(part))
            px_frame_check_step(frame, pipelines->setup, 1U << i,
                                add_measures(frame, i, pxl_pipeline_measures(part->pipeline)));
    }
}

static const pxl_frame *input_of(const PxPart *part, const PxFrame *frame) {
    const int32_t parent = part->share.parent;
    return parent == PX_NO_PARENT ? px_chain_input(part, frame) : frame->handovers[parent].frame;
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

/* A device's buffers are uncached, so a frame that the processor will read again stays out. */
static pxl_sink *lender_for(const PxSetup *setup, const PxPart *part) {
    const PxOutputSet outputs = part->share.outputs;
    return (outputs & (outputs - 1)) == 0 && !px_part_is_shared(part) && !setup->options.hashes
               ? setup->outputs[px_set_first(outputs)].sink
               : NULL;
}

/* Runs `first`, for which the part is planned, and the frames after it that fit the same plan.
 * Returns the frame after those. */
static PxFrame *run_batch(PxProcessor *processor, PxPart *part, PxFrame *first,
                          const PxFrame *limit, pxl_timing *timing) {
    PxPipelines *pipelines = processor->pipelines;
    /* A pipeline keeps the measures of one frame only. */
    if (measures(part))
        limit = first + 1;
    PxFrame *end = first;
    uint32_t count = 0;
    for (; end < limit; end++) {
        if (!px_part_serves(part, end))
            continue;
        if (!px_part_fits(pipelines, part, end))
            break;
        processor->inputs[count++] = *input_of(part, end);
    }

    PxBlock *block = NULL;
    pxl_status status = px_block_take(&pipelines->blocks, part->pipeline, count,
                                      lender_for(pipelines->setup, part), &block);
    if (status == PXL_OK)
        status = run_pipeline(part->pipeline, processor->inputs, block->frames, count, timing);
    uint32_t index = 0;
    for (PxFrame *frame = first; frame < end; frame++)
        if (px_part_serves(part, frame) && check_part(pipelines, part, frame, status))
            keep_result(pipelines, part, frame, block, index++);
    px_block_release(block);
    px_part_say_notes(pipelines, part);
    return end;
}

/* The good ones of these frames are of one kind. */
static void run_parts(PxProcessor *processor, PxFrame *frames, const PxFrame *end,
                      pxl_timing *timing) {
    PxPipelines *pipelines = processor->pipelines;
    for (PxFrame *frame = frames; frame < end; frame++) {
        px_lag_shed(&processor->lag, pipelines->setup, frame);
        px_pipelines_tell_forwarding(pipelines, frame);
    }
    for (PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++)
        for (PxFrame *frame = frames; frame < end;)
            frame = px_part_serves(part, frame) && px_part_plan(pipelines, part, frame)
                        ? run_batch(processor, part, frame, end, timing)
                        : frame + 1;
    for (PxFrame *frame = frames; frame < end; frame++) {
        px_frame_release_handovers(frame);
        px_trigger_decide(&processor->trigger, pipelines->setup, frame);
    }
}

void px_process(PxProcessor *processor, PxFrame *frames, uint32_t count, pxl_timing *timing) {
    const PxFrame *limit = frames + count;
    for (PxFrame *first = frames, *end; first < limit; first = end) {
        end = first + 1;
        if (first->state != PX_FRAME_GOOD)
            continue;
        while (end < limit && (end->state != PX_FRAME_GOOD || end->kind == first->kind))
            end++;
        px_pipelines_arrange(processor->pipelines, first);
        run_parts(processor, first, end, timing);
    }
}

static bool needs_no_new_plan(const PxPipelines *pipelines, const PxFrame *frame) {
    bool fits = frame->kind == pipelines->kind;
    for (const PxPart *part = pipelines->parts; fits && part < pipelines->parts + pipelines->count;
         part++)
        fits = !px_part_serves(part, frame) || px_part_fits(pipelines, part, frame);
    return fits;
}

bool px_can_overlap(const PxProcessor *processor, const PxFrame *frame) {
    const PxPipelines *pipelines = processor->pipelines;
    bool on_device = false;
    for (const PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++)
        on_device |= part->on_device && !px_part_is_shared(part) && px_part_serves(part, frame);
    return on_device && pipelines->options[0].overlap && needs_no_new_plan(pipelines, frame);
}

static PxTurns *turns_of(const PxPart *part) {
    return part->pipeline ? part->pipeline->turns : NULL;
}

/* The result is kept before it is made. A part that takes turns is not even submitted yet. */
static void begin_part(PxPipelines *pipelines, const PxPart *part, PxFrame *frame, bool submits) {
    PxBlock *block = NULL;
    pxl_status status = px_block_take(&pipelines->blocks, part->pipeline, 1, NULL, &block);
    if (status == PXL_OK && submits)
        status = pxl_pipeline_submit(part->pipeline, input_of(part, frame), block->frames);
    if (check_part(pipelines, part, frame, status)) {
        frame->submitted |= part->share.outputs;
        keep_result(pipelines, part, frame, block, 0);
    }
    px_block_release(block);
}

static void begin_parts(PxProcessor *processor, PxFrame *frame, bool in_turns) {
    PxPipelines *pipelines = processor->pipelines;
    px_lag_shed(&processor->lag, pipelines->setup, frame);
    px_pipelines_tell_forwarding(pipelines, frame);
    for (PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++) {
        if (!px_part_serves(part, frame))
            continue;
        /* Later parts need a shared one's result, so it cannot be left running. */
        if (in_turns ? px_turns_have_both(part->pipeline->turns) : !px_part_is_shared(part))
            begin_part(pipelines, part, frame, !in_turns);
        else
            run_batch(processor, part, frame, frame + 1, NULL);
    }
    px_trigger_decide(&processor->trigger, pipelines->setup, frame);
}

void px_process_submit(PxProcessor *processor, PxFrame *frame) {
    begin_parts(processor, frame, false);
}

void px_process_collect(PxProcessor *processor, PxFrame *frame) {
    PxPipelines *pipelines = processor->pipelines;
    for (PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++) {
        if (px_part_is_shared(part) || !(frame->submitted & part->share.outputs))
            continue;
        check_part(pipelines, part, frame, pxl_pipeline_collect(part->pipeline));
        px_part_say_notes(pipelines, part);
    }
    frame->submitted = 0;
    px_frame_release_handovers(frame);
}

bool px_has_turns(const PxProcessor *processor) {
    const PxPipelines *pipelines = processor->pipelines;
    bool has = false;
    for (uint32_t i = 0; i < pipelines->count; i++)
        has |= px_turns_have_both(turns_of(&pipelines->parts[i]));
    return has;
}

bool px_can_take_turns(const PxProcessor *processor, const PxFrame *frame) {
    const PxPipelines *pipelines = processor->pipelines;
    for (const PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++)
        if (px_turns_must_settle(turns_of(part)))
            return false;
    return frame->state == PX_FRAME_GOOD && needs_no_new_plan(pipelines, frame);
}

void px_process_in_order(PxProcessor *processor, PxFrame *frame) {
    begin_parts(processor, frame, true);
}

void px_process_in_turns(const PxProcessor *processor, PxFrame *frame) {
    const PxPipelines *pipelines = processor->pipelines;
    for (const PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count;
         part++) {
        const PxOutputSet served = px_part_serves(part, frame) & frame->submitted;
        if (px_part_is_shared(part) || !served)
            continue;
        pxl_frame *result = frame->outputs[px_set_first(served)].block->frames;
        check_part(pipelines, part, frame,
                   px_turns_run(part->pipeline->turns, input_of(part, frame), result));
        for (uint32_t i = 0; i < pipelines->setup->output_count; i++)
            if (px_set_has(served, i))
                frame->outputs[i].pixels = *result; /* now with its tags */
    }
    frame->submitted = 0;
    px_frame_release_handovers(frame);
}

pxl_status px_process_settle(PxProcessor *processor) {
    PxPipelines *pipelines = processor->pipelines;
    for (PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++) {
        if (!px_turns_must_settle(turns_of(part)))
            continue;
        PX_TRY(px_turns_settle(part->pipeline->turns));
        px_part_say_notes(pipelines, part);
    }
    return PXL_OK;
}
