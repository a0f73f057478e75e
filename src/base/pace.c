#include "base/pace.h"

/* Periods lie on a grid, so that jitter does not add up. A jump of the clock starts a new grid. */
bool px_pace_keeps(PxPace *pace, int64_t time_ns) {
    const int64_t period = pace->period_ns;
    if (period == 0)
        return true;
    const int64_t slack = 1000; /* for a period that was rounded */
    const int64_t since = (int64_t)((uint64_t)time_ns - (uint64_t)pace->start_ns);
    const bool on_grid = pace->has_begun && since >= -slack && since / 2 < period;
    if (on_grid && since < period - slack)
        return false;
    pace->start_ns = on_grid ? pace->start_ns + period : time_ns;
    pace->has_begun = true;
    return true;
}

/* The simplest rate whose period is within a nanosecond of this one, by continued fractions. So a
 * third of a second gives 3/1, although it is no whole number of nanoseconds. */
static pxl_ratio rate_of_period(int64_t period_ns) {
    uint64_t above = PX_NS_PER_SECOND, below = (uint64_t)period_ns;
    uint64_t frames[2] = {0, 1}, seconds[2] = {1, 0}; /* the last two approximations */
    while (below != 0) {
        const uint64_t whole = above / below, rest = above % below;
        const uint64_t next_frames = whole * frames[1] + frames[0];
        const uint64_t next_seconds = whole * seconds[1] + seconds[0];
        if (next_frames > INT32_MAX || next_seconds > INT32_MAX)
            break;
        frames[0] = frames[1], frames[1] = next_frames;
        seconds[0] = seconds[1], seconds[1] = next_seconds;
        /* `rest` is by how many nanoseconds that many periods miss that many seconds. */
        if (rest <= next_frames)
            break;
        above = below, below = rest;
    }
    return (pxl_ratio){(uint32_t)frames[1], (uint32_t)seconds[1]};
}

pxl_ratio px_pace_rate(const PxPace *pace, pxl_ratio rate) {
    if (pace->period_ns == 0 || (px_ratio_is_known(rate) && px_period_ns(rate) >= pace->period_ns))
        return rate;
    return rate_of_period(pace->period_ns);
}
