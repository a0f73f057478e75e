/* A kernel from any source, with any arguments. Nothing of it is cached. One thread at a time uses
 * it. In a size of three numbers, those past the kernel's dimensions are 0. */
#pragma once

#include "opencl/device.h"

typedef struct PxClUserKernel PxClUserKernel;

enum { PX_CL_NAME_BYTES = 200 };

typedef struct PxClKernelFacts {
    char name[PX_CL_NAME_BYTES];
    uint32_t argument_count;
    uint32_t max_group, group_multiple, max_local[3];
    uint32_t required[3]; /* by reqd_work_group_size, or zeros */
    uint64_t local_bytes; /* that it declares itself */
} PxClKernelFacts;

typedef struct PxClUserSource {
    const char *text, *options;
    const char *name; /* NULL if the text has just one kernel */
    char *log;        /* gets what fits of the compiler's log; may be NULL */
    size_t log_bytes;
} PxClUserSource;

/* Source that does not build is PXL_ERROR_DATA; a wrong name or option is PXL_ERROR_USAGE. */
pxl_status px_cl_user_create(PxClDevice *device, const PxClUserSource *source,
                             PxClKernelFacts *facts, PxClUserKernel **created);
/* NULL is accepted. */
void px_cl_user_destroy(PxClUserKernel *user);

/* `index` is below PXL_MAX_KERNEL_ARGUMENTS. A `value` of NULL asks for local memory. An argument
 * that the driver refuses is PXL_ERROR_USAGE. */
pxl_status px_cl_user_set_value(PxClUserKernel *user, uint32_t index, const void *value,
                                size_t bytes);
pxl_status px_cl_user_set_buffer(PxClUserKernel *user, uint32_t index, size_t bytes);
/* These move the first `bytes` of an argument's buffer, and wait. */
pxl_status px_cl_user_write(PxClUserKernel *user, uint32_t index, const void *from, size_t bytes);
pxl_status px_cl_user_read(PxClUserKernel *user, uint32_t index, void *to, size_t bytes);

/* Launches `repeats` times and waits. `global` is rounded up to a multiple of `local`, and a
 * `local` of zeros is the driver's choice. A launch that is refused is PXL_ERROR_LIMIT. One that
 * fails later is PXL_ERROR_DEVICE, and some drivers can then run nothing more in this process. */
pxl_status px_cl_user_launch(PxClUserKernel *user, const uint32_t global[3],
                             const uint32_t local[3], uint32_t repeats, int64_t *event_ns);
