/* Simulated time. It depends on the commands alone, never on this machine. */
#include <pthread.h>
#include <stdlib.h>

#include "inside.h"

enum { REMEMBERED = 4096 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int64_t now_ns = 1000000000;
static uint32_t noise_state = 1, event_count;
static struct {
    cl_event event;
    int64_t start, end;
} times[REMEMBERED];

int64_t standin_clock_ns(void) {
    return now_ns;
}

static void spend(double ns, const cl_event *event) {
    pthread_mutex_lock(&lock);
    noise_state = noise_state * 1664525 + 1013904223;
    const double noise = ((double)(noise_state >> 8) / (1 << 23) - 1) / 100;
    const int64_t start = now_ns;
    now_ns += (int64_t)(ns * (1 + noise * (double)setting("STANDIN_NOISE", 1)));
    if (event) {
        const uint32_t at = event_count++ % REMEMBERED;
        times[at].event = *event;
        times[at].start = start;
        times[at].end = now_ns;
        COUNT(live_events, 1);
    }
    pthread_mutex_unlock(&lock);
}

/* 16x4 is best. The driver's own choice takes 1.43 times as long, and 1x1 ten times. */
static double local_size_factor(const size_t *local) {
    if (!setting_is("STANDIN_MODEL", "sensitive"))
        return 1;
    if (!local)
        return 1.43;
    if (local[0] == 16 && local[1] == 4)
        return 1;
    return 1.2 + 8.8 / (double)(local[0] * local[1]);
}

void simulate_launch(size_t items, const size_t *local, const cl_event *event) {
    const double work = (double)items * (double)setting("STANDIN_ITEM_PS", 5000) / 1000;
    spend(((double)setting("STANDIN_LAUNCH_NS", 200000) + work) * local_size_factor(local), event);
}

void simulate_transfer(size_t bytes, bool reading, const cl_event *event) {
    const int64_t rate = setting(reading ? "STANDIN_READ_MBPS" : "STANDIN_WRITE_MBPS", 2000);
    spend(1000 * (double)bytes / (double)rate, event);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, size_t room, void *to,
                               size_t *needed) {
    const cl_int code = REAL(clGetEventProfilingInfo)(event, what, room, to, needed);
    if (code != CL_SUCCESS || !to)
        return code;
    pthread_mutex_lock(&lock);
    for (uint32_t back = 1; getenv("STANDIN_MODEL") && back <= REMEMBERED; back++) {
        const uint32_t at = (event_count - back) % REMEMBERED;
        if (times[at].event == event) {
            *(int64_t *)to = what == CL_PROFILING_COMMAND_END ? times[at].end : times[at].start;
            break;
        }
    }
    pthread_mutex_unlock(&lock);
    if (setting("STANDIN_EVENTS_LIE", 0))
        *(int64_t *)to = 0;
    return CL_SUCCESS;
}

cl_int clReleaseEvent(cl_event event) {
    COUNT(live_events, -1);
    return REAL(clReleaseEvent)(event);
}
