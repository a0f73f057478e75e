/* A pxl_kernel, checked as far as it can be without a driver, and with its files read. */
#pragma once

#include "base/arena.h"
#include "probe/arguments.h"

typedef struct PxKernelRequest {
    const char *source, *build_options;
    const char *name; /* may be NULL */
    uint32_t global[3];
    bool pad;
    PxArguments arguments; /* none if they are to be guessed */
    PxArena memory;
} PxKernelRequest;

/* It points into `kernel`, and must be closed whether or not this succeeds. */
pxl_status px_kernel_request_open(PxKernelRequest *request, const pxl_kernel *kernel);
void px_kernel_request_close(PxKernelRequest *request);
