/* An HDMI bridge such as the tc358743. It sends no frame while its timings are not the signal's,
 * and never changes them by itself. The signal moves to the next mode at each `m` of the script. */
#include <errno.h>
#include <string.h>

#include "fake.h"

enum { BLANKING = 16 };

bool fake_hdmi_is_locked(const Fake *fake) {
    return !fake->hdmi || (!fake->cable_out && fake->timings == fake->signal + 1);
}

int fake_hdmi_ioctl(Fake *fake, uint32_t request, void *argument) {
    const FakeMode *mode = &fake->open.modes[fake->signal];
    const struct v4l2_dv_timings signal = {
        V4L2_DV_BT_656_1120, .bt = {mode->width, mode->height, .hsync = BLANKING, .vsync = BLANKING,
                                    .pixelclock = (uint64_t)(mode->width + BLANKING) *
                                                  (mode->height + BLANKING) * mode->fps}};
    const struct v4l2_event_subscription *subscription = argument;
    switch (fake->hdmi ? request : 0) {
    case VIDIOC_QUERY_DV_TIMINGS:
        memcpy(argument, &signal, sizeof signal);
        return fake->cable_out ? ENOLINK : 0;
    case VIDIOC_S_DV_TIMINGS:
        if (fake->open.buffer_count > 0)
            return EBUSY;
        if (((struct v4l2_dv_timings *)argument)->bt.width != mode->width)
            return ERANGE;
        fake->timings = fake->signal + 1;
        fake_use_mode(fake, *mode, 0);
        fake_log(fake, "timings %ux%u", mode->width, mode->height);
        return 0;
    case VIDIOC_SUBSCRIBE_EVENT:
        fake->open.subscribed = subscription->type == V4L2_EVENT_SOURCE_CHANGE;
        return fake->open.subscribed ? 0 : EINVAL;
    case VIDIOC_G_PARM:
    case VIDIOC_S_PARM:
    case VIDIOC_ENUM_FRAMESIZES:
        return EINVAL;
    default:
        return ENOTTY;
    }
}
