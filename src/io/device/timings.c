#include "io/device/timings.h"

#include <errno.h>
#include <poll.h>

enum { EVENT_SOURCE_CHANGE = 5 }; /* since Linux 3.16 */

static pxl_ratio rate_of(const struct v4l2_bt_timings *bt) {
    const uint64_t columns = (uint64_t)bt->width + bt->hfrontporch + bt->hsync + bt->hbackporch;
    uint64_t rows = (uint64_t)bt->height + bt->vfrontporch + bt->vsync + bt->vbackporch;
    if (bt->interlaced)
        rows += (uint64_t)bt->il_vfrontporch + bt->il_vsync + bt->il_vbackporch;
    const uint64_t pixels = columns * rows;
    return (pxl_ratio){pixels ? (uint32_t)((bt->pixelclock * 1000 + pixels / 2) / pixels) : 0,
                       1000};
}

pxl_status px_timings_follow(const PxDeviceNode *node, PxTimings *timings) {
    *timings = (PxTimings){0};
    struct v4l2_dv_timings signal = {0};
    int error = px_ioctl(node->fd, VIDIOC_QUERY_DV_TIMINGS, &signal);
    if (error && error != ENOLINK && error != ENOLCK && error != ERANGE)
        return PXL_OK;
    struct v4l2_event_subscription subscription = {.type = EVENT_SOURCE_CHANGE};
    (void)px_ioctl(node->fd, VIDIOC_G_INPUT, &subscription.id);
    timings->watched = px_ioctl(node->fd, VIDIOC_SUBSCRIBE_EVENT, &subscription) == 0;
    /* It is asked again, because a change before the subscription would never be told. */
    timings->no_signal = px_ioctl(node->fd, VIDIOC_QUERY_DV_TIMINGS, &signal) != 0;
    if (timings->no_signal)
        return PXL_OK;
    timings->rate = rate_of(&signal.bt);
    error = px_ioctl(node->fd, VIDIOC_S_DV_TIMINGS, &signal);
    return error && error != ENOTTY ? px_device_fail(error, "take the signal's timings") : PXL_OK;
}

bool px_timings_changed(const PxDeviceNode *node, const PxTimings *timings) {
    struct pollfd watched = {.fd = node->fd, .events = POLLPRI};
    return timings->watched && poll(&watched, 1, 0) > 0 && (watched.revents & POLLPRI);
}
