/* Where a thread is in the driver, so that another thread can give it up and a later process can
 * tell where this one died. It needs no OpenCL headers, and is in every build. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "pixlane.h"

/* A state is one of these in its low bits, and above them the number of the call. */
typedef enum PxClWhere {
    PX_CL_OUTSIDE,
    PX_CL_BEHIND_LOCK, /* which another thread may hold while it is in the driver */
    PX_CL_IN_WAIT,     /* for the device or for a transfer, where a job spends much of its time */
    PX_CL_IN_CALL,     /* any other but a build */
    PX_CL_IN_BUILD
} PxClWhere;

/* A power of two, so that the number of the call may wrap round. */
enum { PX_CL_WHERE_SPAN = 8 };

static inline PxClWhere px_cl_where(uint32_t state) {
    return (PxClWhere)(state % PX_CL_WHERE_SPAN);
}

static inline bool px_cl_is_in_driver(uint32_t state) {
    return px_cl_where(state) >= PX_CL_IN_WAIT;
}

typedef enum PxClEnding {
    PX_CL_ENDING_UNSEEN,
    PX_CL_ENDING_EXIT, /* the process called exit, and not from this thread's call of the driver */
    PX_CL_ENDING_BY_DRIVER,
    PX_CL_ENDING_STOPPED /* the user would not wait */
} PxClEnding;

/* What a dead process leaves behind, if this lies in a mapped file. */
typedef struct PxClTrace {
    _Atomic uint32_t state, ending;
} PxClTrace;

/* Has the process's crash or exit noted in the trace, until it is removed. False if there are too
 * many. */
bool px_cl_trace_add(PxClTrace *trace);
void px_cl_trace_remove(PxClTrace *trace);

typedef struct PxClWatch {
    _Atomic uint32_t state;
    uint32_t calls;
    PxClTrace *trace; /* may be NULL */
} PxClWatch;

/* From now on the calling thread's calls of the driver show in `watch`. */
void px_cl_watch_thread(PxClWatch *watch);
/* These go around each call of the driver. A thread that was given up meanwhile never returns from
 * the second, so it runs no more of the library's code. */
void px_cl_enter(PxClWhere where);
void px_cl_leave(void);
/* For a lock that is held around calls of the driver. */
void px_cl_lock(pthread_mutex_t *lock);

/* Gives the thread up, and with it the driver for the whole process. False if it has left `state`,
 * which is not outside. */
bool px_cl_give_up(PxClWatch *watch, uint32_t state, double waited_s);
/* PXL_ERROR_DEVICE once the driver has been given up. */
pxl_status px_cl_check_alive(void);
/* Holds on to memory that such a driver may yet touch. NULL is accepted. */
void px_cl_keep_for_ever(void *memory);
