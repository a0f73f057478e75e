#include "base/clock.h"

#include <time.h>

static int64_t read_clock(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

int64_t px_now_ns(void) {
    return read_clock(CLOCK_MONOTONIC);
}

int64_t px_wall_clock_ns(void) {
    return read_clock(CLOCK_REALTIME);
}

int64_t px_cpu_time_ns(void) {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}
