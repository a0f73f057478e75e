#include "opencl/watch.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/maths.h"
#include "base/status.h"

enum { MOST_TRACES = 256 };

/* A watched thread is outside only with the state 0, so this is free. */
enum { GIVEN_UP = PX_CL_WHERE_SPAN + PX_CL_OUTSIDE };

typedef struct Kept {
    struct Kept *next;
    void *memory;
} Kept;

static _Thread_local PxClWatch *own;
static _Atomic uint32_t hung_ms;
static Kept *_Atomic kept;
static PxClTrace *_Atomic traces[MOST_TRACES];
static _Atomic pid_t tracer; /* a forked child shares the traces, and must leave them alone */

void px_cl_watch_thread(PxClWatch *watch) {
    own = watch;
}

void px_cl_enter(PxClWhere where) {
    PxClWatch *watch = own;
    if (!watch)
        return;
    const uint32_t state = ++watch->calls * PX_CL_WHERE_SPAN + where;
    if (watch->trace)
        atomic_store_explicit(&watch->trace->state, state, memory_order_relaxed);
    atomic_store_explicit(&watch->state, state, memory_order_release);
}

void px_cl_leave(void) {
    PxClWatch *watch = own;
    if (!watch)
        return;
    if (atomic_exchange(&watch->state, 0) == GIVEN_UP)
        for (;;)
            pause();
    if (watch->trace)
        atomic_store_explicit(&watch->trace->state, 0, memory_order_relaxed);
}

void px_cl_lock(pthread_mutex_t *lock) {
    px_cl_enter(PX_CL_BEHIND_LOCK);
    pthread_mutex_lock(lock);
    px_cl_leave();
}

bool px_cl_give_up(PxClWatch *watch, uint32_t state, double waited_s) {
    if (!atomic_compare_exchange_strong(&watch->state, &state, GIVEN_UP))
        return false;
    if (watch->trace)
        watch->trace->state = 0;
    uint32_t none = 0;
    atomic_compare_exchange_strong(&hung_ms, &none, (uint32_t)PX_MAX(waited_s * 1000, 1));
    return true;
}

bool pxl_opencl_has_hung(void) {
    return hung_ms != 0;
}

pxl_status px_cl_check_alive(void) {
    if (!pxl_opencl_has_hung())
        return PXL_OK;
    return px_fail(PXL_ERROR_DEVICE,
                   "OpenCL: the driver hung, with no answer for %g s (--driver-timeout)",
                   hung_ms / 1000.0);
}

/* The list only tells leak checkers that this is meant. */
void px_cl_keep_for_ever(void *memory) {
    Kept *entry = memory ? malloc(sizeof *entry) : NULL;
    if (!entry)
        return;
    entry->memory = memory;
    entry->next = atomic_exchange(&kept, entry);
}

void pxl_opencl_note_crash(void) {
    for (size_t i = 0; i < MOST_TRACES && tracer == getpid(); i++) {
        PxClTrace *trace = traces[i];
        if (trace && px_cl_is_in_driver(trace->state))
            trace->ending = PX_CL_ENDING_BY_DRIVER;
    }
}

void pxl_opencl_note_stop(void) {
    for (size_t i = 0; i < MOST_TRACES && tracer == getpid(); i++) {
        PxClTrace *trace = traces[i];
        if (trace && trace->ending == PX_CL_ENDING_UNSEEN)
            trace->ending = PX_CL_ENDING_STOPPED;
    }
}

/* It runs on the thread that called exit. */
static void note_exit(void) {
    for (size_t i = 0; i < MOST_TRACES && tracer == getpid(); i++) {
        PxClTrace *trace = traces[i];
        if (trace && trace->ending == PX_CL_ENDING_UNSEEN)
            trace->ending = own && own->trace == trace ? PX_CL_ENDING_BY_DRIVER : PX_CL_ENDING_EXIT;
    }
}

bool px_cl_trace_add(PxClTrace *trace) {
    const pid_t before = atomic_exchange(&tracer, getpid());
    if (before == 0)
        (void)atexit(note_exit);
    for (size_t i = 0; i < MOST_TRACES; i++) {
        PxClTrace *none = NULL;
        if (atomic_compare_exchange_strong(&traces[i], &none, trace))
            return true;
    }
    return false;
}

void px_cl_trace_remove(PxClTrace *trace) {
    for (size_t i = 0; i < MOST_TRACES; i++)
        if (traces[i] == trace)
            traces[i] = NULL;
}
