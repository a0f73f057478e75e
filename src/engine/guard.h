/* Calls the OpenCL driver on a thread of its own, so that the caller can leave if the driver hangs.
 */
#pragma once

#include "opencl/watch.h"

typedef struct PxGuard PxGuard;
typedef pxl_status PxGuardedWork(void *context);

typedef struct PxGuardOptions {
    double timeout_s; /* for any one call of the driver; 0 for no guard */
    PxClTrace *trace; /* may be NULL; it outlives the guard */
} PxGuardOptions;

/* Gives NULL if the options ask for no guard. */
pxl_status px_guard_create(PxGuardOptions options, PxGuard **created);
/* NULL is accepted. */
void px_guard_destroy(PxGuard *guard);
void px_guard_set_timeout(PxGuard *guard, double timeout_s);

/* Runs `work` as if on the calling thread, which is where it runs without a guard. If the driver
 * hangs, the work stops for good inside that call, and pxl_opencl_has_hung is true. After that no
 * guard starts any work: each gives PXL_ERROR_DEVICE. */
pxl_status px_guard_run(PxGuard *guard, PxGuardedWork *work, void *context);
/* The same with a guard that is made for the occasion. */
pxl_status px_guard_once(PxGuardOptions options, PxGuardedWork *work, void *context);
