/* Probing a user's own kernel on one device. */
#pragma once

#include "measure/sweep.h"
#include "probe/request.h"

enum { PX_BUILD_LOG_BYTES = 16384 };

/* Lies in a watchdog's state, and starts zeroed but for the first three members. */
typedef struct PxKernelProbe {
    const PxKernelRequest *request;
    uint32_t device;
    PxLauncher limits;

    pxl_kernel_findings result; /* without its pointers */
    PxLine failure;             /* gets the blame for a child that is lost outside a launch */
    char build_log[PX_BUILD_LOG_BYTES];
    PxArguments arguments;
    PxSweep sweep;
    PxSweep trimmed; /* of a nearby global size, if this one has few divisors */
    bool checked[PX_MAX_SIZES];
    uint64_t differing[PX_MAX_SIZES];
    int64_t checking_ns;
    bool spoilt; /* a launch failed in a way that the process cannot be trusted after */
} PxKernelProbe;

/* The part that runs in the child. */
pxl_status px_kernel_probe_work(PxWatchdog *watchdog, PxKernelProbe *probe);
/* Runs `work`, which calls that, in as many children as it takes. It fails unless some size ran. */
pxl_status px_kernel_probe_run(PxWatchdog *watchdog, PxKernelProbe *probe,
                               pxl_status (*work)(PxWatchdog *watchdog));
