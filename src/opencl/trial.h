/* A bare kernel with an input and an output buffer, for measuring a device. Its signature is
 *   __kernel void NAME(__global const T *in, __global T *out, int width, int height)
 * and it checks its bounds. One thread at a time uses a trial. */
#pragma once

#include "opencl/device.h"

typedef struct PxClTrial PxClTrial;

typedef struct PxClTrialSetup {
    const char *source, *name;
    const void *input;
    size_t input_bytes, output_bytes;
    uint32_t width, height; /* work-items, before padding to the local size */
} PxClTrialSetup;

pxl_status px_cl_trial_create(PxClDevice *device, const PxClTrialSetup *setup, PxClTrial **created);
/* NULL is accepted. */
void px_cl_trial_destroy(PxClTrial *trial);
/* The kernel's own work-group limit and preferred multiple. */
void px_cl_trial_limits(const PxClTrial *trial, uint32_t *max_group, uint32_t *group_multiple);

/* Launches `repeats` times and waits. A local size of 0x0 is the driver's choice. `event_ns` runs
 * from the start of the first launch to the end of the last. A refusal is PXL_ERROR_DEVICE. */
pxl_status px_cl_trial_launch(PxClTrial *trial, const uint32_t local[2], uint32_t repeats,
                              int64_t *event_ns);
/* These move all of the output buffer. */
pxl_status px_cl_trial_write_output(PxClTrial *trial, const void *from);
pxl_status px_cl_trial_read_output(PxClTrial *trial, void *to);

/* The source of kernels/NAME.cl without its comments, or NULL. */
const char *px_cl_kernel_source(const char *name);
