/* A bare kernel with an input and an output buffer, for measuring a device. Its signature is
 *   __kernel void NAME(__global const T *in, __global T *out, int width, int height)
 * and it checks its bounds. One thread at a time uses it. */
#pragma once

#include "opencl/device.h"

typedef struct PxClBareKernel PxClBareKernel;

typedef struct PxClBareSetup {
    const char *source, *name;
    const void *input;
    size_t input_bytes, output_bytes;
    uint32_t width, height; /* work-items, before padding to the local size */
} PxClBareSetup;

pxl_status px_cl_bare_create(PxClDevice *device, const PxClBareSetup *setup,
                             PxClBareKernel **created);
/* NULL is accepted. */
void px_cl_bare_destroy(PxClBareKernel *bare);
/* The kernel's own work-group limit and preferred multiple. */
void px_cl_bare_limits(const PxClBareKernel *bare, uint32_t *max_group, uint32_t *group_multiple);

/* Launches `repeats` times and waits. A local size of 0x0 is the driver's choice. `event_ns` runs
 * from the start of the first launch to the end of the last. A refusal is PXL_ERROR_DEVICE. */
pxl_status px_cl_bare_launch(PxClBareKernel *bare, const uint32_t local[2], uint32_t repeats,
                             int64_t *event_ns);
/* These move all of the output buffer. */
pxl_status px_cl_bare_write_output(PxClBareKernel *bare, const void *from);
pxl_status px_cl_bare_read_output(PxClBareKernel *bare, void *to);
