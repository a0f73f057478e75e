/* Giving a user's kernel its arguments, and seeing what it does to them. */
#pragma once

#include "base/arena.h"
#include "opencl/user_kernel.h"
#include "probe/arguments.h"

typedef struct PxKernelBuffer {
    size_t bytes;       /* 0 for an argument that is no buffer */
    size_t guard_bytes; /* after those, to catch a kernel that writes past the end */
    uint8_t *start;     /* what a launch begins with, and the guard */
    uint8_t *reference; /* what it should end with; NULL if the kernel cannot write */
    bool written;       /* some launch has changed it */
} PxKernelBuffer;

typedef struct PxKernelBuffers {
    PxClUserKernel *kernel;
    const PxArguments *arguments;
    PxKernelBuffer buffer[PXL_MAX_KERNEL_ARGUMENTS];
    uint8_t *scratch;
    PxArena memory; /* the caller frees it */
} PxKernelBuffers;

/* Sets every argument. `buffers` is zeroed but for `kernel` and `arguments`. */
pxl_status px_buffers_bind(PxKernelBuffers *buffers, const PxSignature *signature,
                           const PxClDeviceInfo *device, uint64_t own_local_bytes);
/* Makes all that the kernel can write as it was at the start, guards included. */
pxl_status px_buffers_reset(PxKernelBuffers *buffers);
/* The same for less: only buffers that it has written, and no guards. */
pxl_status px_buffers_rewind(PxKernelBuffers *buffers);

/* Reads the buffers back and counts the bytes that are not the reference's, or with `adopt` makes
 * them the reference. A write past an end is PXL_ERROR_DATA, or PXL_ERROR_DEVICE if it may have
 * gone through the guard into other memory. */
pxl_status px_buffers_compare(PxKernelBuffers *buffers, bool adopt, uint64_t *differing);
