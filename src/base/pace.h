/* Keeping one frame in each period, by timestamp. */
#pragma once

#include "base/clock.h"
#include "pixlane.h"

/* Frames a second, for a file that does not say. */
enum { PX_DEFAULT_RATE = 25 };

/* Set the period and zero the rest. A period of 0 keeps every frame. */
typedef struct PxPace {
    int64_t period_ns;
    bool has_begun;
    int64_t start_ns; /* of the period whose frame was kept last */
} PxPace;

/* Whether the next frame, which has this timestamp, is kept. */
bool px_pace_keeps(PxPace *pace, int64_t time_ns);
/* The rate of the frames that are kept, where they arrive at `rate`, which may be unknown. */
pxl_ratio px_pace_rate(const PxPace *pace, pxl_ratio rate);

static inline bool px_ratio_is_known(pxl_ratio ratio) {
    return ratio.numerator != 0 && ratio.denominator != 0;
}

/* Of a rate that is known. */
static inline int64_t px_period_ns(pxl_ratio rate) {
    return rate.denominator * PX_NS_PER_SECOND / rate.numerator;
}
