/* OpenCL devices. This header needs no OpenCL headers: in a build without OpenCL, counting or
 * opening devices fails with PXL_ERROR_UNAVAILABLE and the reason. Any thread may call these.
 * The first call loads the driver, which does not survive a fork. */
#pragma once

#include "pixlane.h"

typedef struct PxClDevice PxClDevice;

typedef struct PxClDeviceInfo {
    char name[128], vendor[64], platform[128], version[128], driver[128];
    /* A hash of all those, and of the size and date of the driver's library: old drivers keep
     * their version string through an update. */
    uint64_t identity;
    bool is_gpu, embedded_profile, shares_memory;
    uint32_t compute_units, clock_mhz;
    uint32_t max_group, max_local[2]; /* a kernel's own limit may be lower */
    uint32_t local_bytes, argument_bytes;
    uint64_t memory_bytes, max_buffer_bytes;
    uint32_t timer_resolution_ns;
} PxClDeviceInfo;

/* Whether this process has tried to load a driver. Loads nothing. */
bool px_cl_is_loaded(void);

/* Sets what pxl_opencl_build_log gives on the calling thread. */
void px_cl_set_build_log(const char *log);

/* Devices are numbered from 0, GPUs first. Finding none is PXL_ERROR_UNAVAILABLE. */
pxl_status px_cl_device_count(uint32_t *count);
pxl_status px_cl_device_info(uint32_t index, PxClDeviceInfo *info);

/* All users of a device share its context and its built programs, which last until the last one
 * closes it. Hold a device open while making many engines on it. */
pxl_status px_cl_device_open(uint32_t index, PxClDevice **opened);
/* NULL is accepted. */
void px_cl_device_close(PxClDevice *device);

/* Bytes read and written a second, by a copy that is larger than the device's cache. */
pxl_status px_cl_copy_bandwidth(PxClDevice *device, double *bytes_per_second);

/* Host memory that the device reaches fastest. It keeps the device open until it is freed. */
typedef struct PxClHostMemory PxClHostMemory;
pxl_status px_cl_host_alloc(PxClDevice *device, size_t bytes, PxClHostMemory **memory,
                            uint8_t **data);
void px_cl_host_free(PxClHostMemory *memory);
