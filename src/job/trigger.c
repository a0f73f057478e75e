#include "job/trigger.h"

void px_trigger_decide(PxTrigger *trigger, const PxSetup *setup, PxFrame *frame) {
    if (frame->state != PX_FRAME_GOOD)
        return;
    /* An output that looks at only some frames keeps its verdict for those between. */
    trigger->firing &= ~(frame->due | frame->refused);
    for (uint32_t i = 0; i < setup->output_count; i++)
        if (px_set_has(frame->measured & frame->due, i) && frame->outputs[i].measures->motion)
            trigger->firing |= 1U << i;
    const bool moving = trigger->firing != 0;
    const int64_t now = frame->packet.frame.timestamp_ns;
    if (moving) {
        trigger->has_fired = true;
        trigger->fired_ns = now;
    }
    const int64_t since = now - trigger->fired_ns;
    frame->triggered = 0;
    for (uint32_t i = 0; i < setup->output_count; i++) {
        const pxl_job_output *options = &setup->outputs[i].options;
        const bool held =
            trigger->has_fired && options->hold_ns > 0 && since >= 0 && since <= options->hold_ns;
        if (options->when == PXL_WHEN_ALWAYS || moving || held)
            frame->triggered |= frame->due & 1U << i;
    }
}
