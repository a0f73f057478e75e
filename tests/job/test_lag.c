/* Which frames an optional output gives up when a job falls behind its camera. */
#include "base/clock.h"
#include "job/lag.h"
#include "support/support.h"

enum { REQUIRED = 1, OPTIONAL = 2 };

/* The camera gives a frame every 100 seconds, so that no delay of the test itself counts. */
static PxOutputSet due_at_age(PxLag *lag, int64_t age_s) {
    static const PxSetup setup = {.batch = 1, .output_count = 2};
    PxFrame frame = {PX_FRAME_GOOD, .packet.rate = {1, 100},
                     .captured_ns = px_now_ns() - age_s * PX_NS_PER_SECOND,
                     .due = REQUIRED | OPTIONAL, .skippable = OPTIONAL};
    px_lag_shed(lag, &setup, &frame);
    ck_assert_uint_eq(frame.due | frame.withheld, REQUIRED | OPTIONAL);
    return frame.due;
}

START_TEST(a_late_frame_skips_an_optional_output_that_was_served_lately) {
    PxLag lag = {0};
    ck_assert_uint_eq(due_at_age(&lag, 500), REQUIRED | OPTIONAL);
    lag.served_ns[1] = px_now_ns() + 1000 * PX_NS_PER_SECOND;
    ck_assert_uint_eq(due_at_age(&lag, 650), REQUIRED);
    ck_assert_uint_eq(due_at_age(&lag, 550), REQUIRED | OPTIONAL);
    lag.served_ns[1] = px_now_ns() - PX_NS_PER_SECOND;
    ck_assert_uint_eq(due_at_age(&lag, 650), REQUIRED | OPTIONAL);
}
END_TEST

SUITE(a_late_frame_skips_an_optional_output_that_was_served_lately)
