#include "job/intake.h"

#include <string.h>

#include "base/clock.h"
#include "base/maths.h"

/* A camera's own timestamp counts if it is plainly on the same clock. */
static int64_t time_of_capture(const PxSetup *setup, const pxl_packet *packet) {
    const int64_t now = px_now_ns(), age = now - packet->frame.timestamp_ns;
    return setup->live && age > 0 && age < 3600 * PX_NS_PER_SECOND ? now - age : now;
}

static bool plan_decodes(PxIntake *intake, PxFrame *frame) {
    const PxSetup *setup = intake->setup;
    const pxl_desc *stored = &frame->packet.frame.desc;
    intake->stored = (pxl_desc){0};
    for (uint32_t i = 0; i < setup->output_count; i++) {
        pxl_decode_request *request = &intake->requests[i];
        *request = (pxl_decode_request){0};
        const pxl_pipeline_options options = px_output_options(setup, i);
        if (!px_set_has(frame->forwarded, i) &&
            !px_frame_check_step(
                frame, setup, i,
                pxl_plan_decode(intake->stages->text[i], stored, &options, request)))
            return false;
        request->divisor = setup->options.full_decode ? 1 : PX_MAX(request->divisor, 1U);
    }
    intake->stored = *stored;
    return true;
}

static void route_jpeg(PxIntake *intake, PxFrame *frame) {
    const PxSetup *setup = intake->setup;
    for (uint32_t i = 0; i < setup->output_count; i++)
        if (*intake->stages->text[i] == '\0' &&
            px_output_forwards(&setup->outputs[i], &frame->packet))
            frame->forwarded |= 1U << i;
    if (memcmp(&intake->stored, &frame->packet.frame.desc, sizeof intake->stored) != 0 &&
        !plan_decodes(intake, frame))
        return;
    for (uint32_t i = 0; i < setup->output_count; i++)
        frame->outputs[i].request = intake->requests[i];
}

void px_intake_init(PxIntake *intake, const PxSetup *setup, const PxStages *stages) {
    *intake = (PxIntake){setup, stages, {setup, stages}};
}

void px_intake_free(PxIntake *intake) {
    px_size_check_free(&intake->size_check);
}

void px_intake_read(PxIntake *intake, PxFrame *frame) {
    const pxl_status status = px_next_checked(&intake->size_check, &frame->packet);
    frame->held = status == PXL_OK;
    frame->state = frame->held ? PX_FRAME_GOOD : PX_FRAME_END;
    frame->status = status;
    frame->forwarded = 0;
    if (status != PXL_OK && status != PXL_END && status != PXL_INTERRUPTED)
        px_frame_fail(frame, PX_FRAME_BAD_INPUT, status);
    if (!frame->held)
        return;
    frame->captured_ns = time_of_capture(intake->setup, &frame->packet);
    if (frame->packet.jpeg)
        route_jpeg(intake, frame);
}
