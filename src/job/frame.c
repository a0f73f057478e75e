#include "job/frame.h"

#include <stdlib.h>
#include <string.h>

PxFrame *px_frames_create(uint32_t count, const PxSetup *setup) {
    PxFrame *frames = calloc(count, sizeof *frames);
    for (uint32_t i = 0; frames && i < count; i++) {
        frames[i].outputs = calloc(setup->output_count, sizeof *frames[i].outputs);
        if (!frames[i].outputs) {
            px_frames_free(frames, i, setup);
            return NULL;
        }
    }
    return frames;
}

static void free_frame(PxFrame *frame, const PxSetup *setup) {
    px_frame_release(frame, setup);
    for (uint32_t i = 0; i < setup->output_count; i++) {
        pxl_decoder_destroy(frame->outputs[i].decoder);
        pxl_encoder_destroy(frame->outputs[i].encoder);
        px_lossless_free(&frame->outputs[i].lossless);
        free(frame->outputs[i].measures);
    }
    free(frame->metadata.buffer.data);
    free(frame->outputs);
    free(frame->reason);
}

void px_frames_free(PxFrame *frames, uint32_t count, const PxSetup *setup) {
    for (uint32_t i = 0; frames && i < count; i++)
        free_frame(&frames[i], setup);
    free(frames);
}

void px_frame_release_packet(PxFrame *frame, const PxSetup *setup) {
    if (frame->held)
        pxl_source_release(setup->source, &frame->packet);
    frame->held = false;
}

void px_frame_release_handovers(PxFrame *frame) {
    for (PxHandover *handover = frame->handovers; handover < frame->handovers + PX_MAX_PARTS;
         handover++) {
        px_block_release(handover->block);
        *handover = (PxHandover){0};
    }
}

void px_frame_release(PxFrame *frame, const PxSetup *setup) {
    px_frame_release_packet(frame, setup);
    for (uint32_t i = 0; i < setup->output_count; i++) {
        px_block_release(frame->outputs[i].block);
        frame->outputs[i].block = NULL;
    }
    frame->measured = frame->refused = 0;
}

void px_frame_fail(PxFrame *frame, PxFrameState state, pxl_status status) {
    free(frame->reason);
    frame->reason = strdup(pxl_reason());
    frame->state = status == PXL_ERROR_MEMORY ? PX_FRAME_FAILED : state;
    frame->status = status;
}

bool px_frame_check_step(PxFrame *frame, const PxSetup *setup, PxOutputSet outputs,
                         pxl_status status) {
    if (status == PXL_OK)
        return true;
    const PxOutputSet required = setup->only_a_view ? outputs : outputs & ~setup->optional;
    if (!required) {
        free(frame->reason);
        frame->reason = strdup(pxl_reason());
        frame->status = status;
        frame->refused |= outputs & frame->due;
        frame->due &= ~outputs;
        return false;
    }
    /* One picture that the stages do not suit is no reason to leave out the other files. */
    if (setup->several_inputs && frame->packet.lone &&
        (status == PXL_ERROR_USAGE || status == PXL_ERROR_LIMIT))
        px_frame_fail(frame, PX_FRAME_BAD_INPUT, px_fail_in(status, frame->packet.name));
    else if (setup->output_count > 1)
        px_frame_fail(frame, PX_FRAME_FAILED,
                      px_fail_in(status, setup->outputs[px_set_first(required)].options.name));
    else
        px_frame_fail(frame, PX_FRAME_FAILED, status);
    return false;
}

pxl_status px_frame_status(const PxFrame *frame) {
    if (frame->state != PX_FRAME_BAD_INPUT && frame->state != PX_FRAME_FAILED)
        return PXL_OK;
    return px_fail(frame->status, "%s", frame->reason ? frame->reason : "out of memory");
}

pxl_result px_frame_result(const PxFrame *frame, uint32_t output) {
    const PxFrameOutput *own = &frame->outputs[output];
    if (!px_set_has(frame->due, output))
        return (pxl_result){.input = frame->packet.name, .fate = PXL_FATE_LEFT_OUT};
    return (pxl_result){.frame = &own->pixels,
                        .mapping = own->mapping,
                        .measures = px_set_has(frame->measured, output) ? own->measures : NULL,
                        .input = frame->packet.name,
                        .geometry = px_block_geometry(own->block)};
}
