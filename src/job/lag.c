#include "job/lag.h"

#include "base/clock.h"
#include "base/maths.h"
#include "base/pace.h"

void px_lag_shed(PxLag *lag, const PxSetup *setup, PxFrame *frame) {
    if (frame->state != PX_FRAME_GOOD || !frame->skippable)
        return;
    /* Every frame has some age from its exposure, transfer and decode. Only more than that is lag.
     */
    const int64_t now = px_now_ns(), age = PX_MAX(now - frame->captured_ns, 1);
    lag->least_age_ns = lag->least_age_ns ? PX_MIN(lag->least_age_ns, age) : age;
    const pxl_ratio rate = px_ratio_is_known(frame->packet.rate) ? frame->packet.rate
                                                                 : (pxl_ratio){PX_DEFAULT_RATE, 1};
    const bool late = (age - lag->least_age_ns) / setup->batch > px_period_ns(rate);
    for (uint32_t i = 0; i < setup->output_count; i++) {
        if (!px_set_has(frame->skippable & frame->due, i))
            continue;
        if (late && now - lag->served_ns[i] < PX_NS_PER_SECOND)
            frame->withheld |= 1U << i;
        else
            lag->served_ns[i] = now;
    }
    frame->due &= ~frame->withheld;
}
