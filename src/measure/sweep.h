/* Timing one kernel at many local sizes, and judging the result. */
#pragma once

#include "measure/statistics.h"
#include "measure/watchdog.h"
#include "opencl/device.h"

enum { PX_MAX_SIZES = 32 };

typedef struct PxSize {
    uint32_t asked[3], got[3]; /* the third is 0 unless the kernel has three dimensions */
    uint32_t repeats;          /* launches in one timing; 0 once it is no longer timed */
    double launch_ns;          /* its fastest launch so far */
    int64_t cost_ns;           /* of its latest timing, with the checks */
    PxSeries event, wall;
    double median_ns;
    bool ties_with_best; /* true of the best too */
    PxLine failure;
} PxSize;

/* Lies in a watchdog's state, so a sweep that lost its process goes on without the size to blame.
 */
typedef struct PxSweep {
    PxLine kernel, stage;
    pxl_sweep result; /* without its pointers */
    bool done;
    bool busy;        /* inconclusive because the machine is busy */
    int64_t spent_ns; /* without each size's first launch */
    double fastest_ns;
    PxSize size[PX_MAX_SIZES]; /* the driver's choice first */
    PxSize control;            /* the first size that works, again */
} PxSweep;

typedef struct PxLaunchTimes {
    int64_t event_ns, wall_ns; /* of all the repeats */
    uint32_t got[3];           /* left at 0 if the kernel does not tell */
} PxLaunchTimes;

typedef struct PxLauncher {
    /* Launches `repeats` times, and fails unless the output is right. */
    pxl_status (*launch)(void *context, const PxSize *size, uint32_t repeats, PxLaunchTimes *times);
    void *context;
    const PxClDeviceInfo *device;
    bool alone; /* the wall time is this kernel's only, not a whole chain's */
    int64_t budget_ns;
    int64_t until; /* by the watchdog's clock, first launches included; 0 for no limit */
    bool brief;    /* it stops after PX_USUAL_ROUNDS, even if budget is left */
} PxLauncher;

/* Times the sizes that the caller has listed (see sizes.h). There may be only one, and the driver's
 * choice may be missing. A size whose `failure` is set is skipped. */
void px_sweep_run(PxWatchdog *watchdog, PxSweep *sweep, const PxLauncher *launcher);
/* Why no size at all could be launched, or NULL. */
const char *px_sweep_failure(const PxSweep *sweep);
