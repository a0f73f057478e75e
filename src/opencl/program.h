/* Built programs, each with one kernel, shared by all the users of a device. */
#pragma once

#include "opencl/context.h"

typedef struct PxClProgram PxClProgram;

/* An instance of a program's kernel, for one thread at a time. */
typedef struct PxClKernel {
    PxClProgram *program;
    cl_kernel kernel;
    uint32_t max_group, group_multiple;
} PxClKernel;

/* Takes the program from memory or from the disk cache, or builds it. A refusal is
 * PXL_ERROR_UNAVAILABLE, and is remembered unless its cause is a lack of memory. */
pxl_status px_cl_kernel_acquire(PxClDevice *device, const char *source, const char *name,
                                PxClKernel *kernel);
/* A zeroed kernel is accepted. */
void px_cl_kernel_release(PxClKernel *kernel);

bool px_cl_program_is_trusted(const PxClProgram *program);
/* Also saves it to the disk cache. */
void px_cl_program_trust(PxClProgram *program);
/* If it came from the disk cache, removes it there, so that it is next built from source. */
bool px_cl_program_discard_binary(PxClProgram *program);
/* From now on it counts as refused. */
void px_cl_program_reject(PxClProgram *program);

/* When the device closes. */
void px_cl_drop_programs(PxClDevice *device);
