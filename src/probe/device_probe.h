/* Finding the OpenCL devices, and probing one with kernels of the probe's own. */
#pragma once

#include "measure/sweep.h"

enum { PX_MAX_DEVICES = 16, PX_PROBE_KERNELS = 2 };

/* These lie in a watchdog's state. */

typedef struct PxDeviceList {
    uint32_t count;
    PxLine failure; /* why there is none */
    PxClDeviceInfo info[PX_MAX_DEVICES];
} PxDeviceList;

typedef struct PxDeviceProbe {
    PxSweep sweep[PX_PROBE_KERNELS]; /* memory-bound, compute-bound */
    double launch_ns;                /* of the smallest launch, by the wall clock */
    double bytes_per_ns;             /* that the memory-bound kernel moves at best */
} PxDeviceProbe;

/* Both may be lost with their process, and repeated. */
void px_list_devices(PxWatchdog *watchdog, PxDeviceList *list);
pxl_status px_probe_device(PxWatchdog *watchdog, PxDeviceProbe *probe, PxClDevice *device,
                           PxLauncher limits);

/* With PXL_ERROR_UNAVAILABLE unless the list has the device that the options insist on. */
pxl_status px_check_device_number(const PxWatchdog *watchdog, const PxDeviceList *list,
                                  uint32_t device);

pxl_verdict px_device_verdict(const PxDeviceProbe *probe);
/* Sets the likely cause of a flat curve, for a kernel that moves `bytes`. */
void px_explain_flat(const PxDeviceProbe *probe, PxSweep *sweep, uint64_t bytes);
