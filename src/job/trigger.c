#include "job/trigger.h"

#include <stdatomic.h>

static bool is_held(const pxl_job_output *options, int64_t since_ns) {
    return options->hold_ns > 0 && since_ns >= 0 && since_ns <= options->hold_ns;
}

/* A signal waits for the next frame that the output takes, so a low rate cannot miss it. */
static bool is_signalled(PxTrigger *trigger, const pxl_job_output *options, const PxFrame *frame,
                         uint32_t output) {
    const int64_t now = frame->packet.frame.timestamp_ns;
    if (!px_set_has(trigger->owed & frame->due, output))
        return px_set_has(trigger->answered, output) &&
               is_held(options, now - trigger->answered_ns[output]);
    trigger->owed &= ~(1U << output);
    trigger->answered |= 1U << output;
    trigger->answered_ns[output] = now;
    return true;
}

static uint32_t number_event(PxTrigger *trigger, uint32_t output, bool active) {
    if (!active) {
        trigger->in_event &= ~(1U << output);
        return PX_NO_EVENT;
    }
    if (!px_set_has(trigger->in_event, output))
        trigger->events[output] = trigger->events[output] % INT32_MAX + PX_FIRST_EVENT;
    trigger->in_event |= 1U << output;
    return trigger->events[output];
}

void px_trigger_decide(PxTrigger *trigger, const PxSetup *setup, PxFrame *frame) {
    if (frame->state != PX_FRAME_GOOD)
        return;
    /* An output that looks at only some frames keeps its verdict for those between. */
    trigger->firing &= ~(frame->due | frame->refused);
    for (uint32_t i = 0; i < setup->output_count; i++)
        if (px_set_has(frame->measured & frame->due, i) && frame->outputs[i].measures->motion)
            trigger->firing |= 1U << i;
    const bool moving = trigger->firing != 0;
    frame->has_motion = moving;
    const int64_t now = frame->packet.frame.timestamp_ns;
    if (moving) {
        trigger->has_fired = true;
        trigger->fired_ns = now;
    }
    if (atomic_exchange(&trigger->signalled, false))
        trigger->owed = px_all_outputs(setup);
    frame->triggered = frame->kept = 0;
    for (uint32_t i = 0; i < setup->output_count; i++) {
        const pxl_job_output *options = &setup->outputs[i].options;
        bool active = true;
        if (options->when == PXL_WHEN_MOTION)
            active = moving || (trigger->has_fired && is_held(options, now - trigger->fired_ns));
        else if (options->when == PXL_WHEN_SIGNAL)
            active = is_signalled(trigger, options, frame, i);
        frame->outputs[i].event = number_event(trigger, i, active);
        active &= !px_set_has(frame->unwatched, i);
        frame->triggered |= active ? frame->due & 1U << i : 0;
        frame->kept |= active || options->before_ns > 0 ? frame->due & 1U << i : 0;
    }
}
