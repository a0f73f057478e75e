/* The OpenCL 1.1 entry points, found at run time. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 110
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include "base/status.h"

// clang-format off
#define PX_CL_EACH_CALL(X) \
    X(GetPlatformIDs) X(GetPlatformInfo) X(GetDeviceIDs) X(GetDeviceInfo) \
    X(CreateContext) X(ReleaseContext) X(CreateCommandQueue) X(ReleaseCommandQueue) \
    X(CreateBuffer) X(ReleaseMemObject) \
    X(CreateProgramWithSource) X(CreateProgramWithBinary) X(BuildProgram) X(GetProgramInfo) \
    X(GetProgramBuildInfo) X(ReleaseProgram) \
    X(CreateKernel) X(SetKernelArg) X(GetKernelWorkGroupInfo) X(ReleaseKernel) \
    X(CreateKernelsInProgram) X(GetKernelInfo) \
    X(EnqueueNDRangeKernel) X(EnqueueReadBuffer) X(EnqueueWriteBuffer) X(EnqueueReadBufferRect) \
    X(EnqueueWriteBufferRect) X(EnqueueCopyBuffer) X(EnqueueMapBuffer) X(EnqueueUnmapMemObject) \
    X(Flush) X(Finish) X(WaitForEvents) X(GetEventProfilingInfo) X(ReleaseEvent)
// clang-format on

#define PX_CL_MEMBER(name) __typeof__(cl##name) *(name);
typedef struct PxClApi {
    PX_CL_EACH_CALL(PX_CL_MEMBER)
} PxClApi;

/* Filled in once px_cl_load has succeeded. */
extern PxClApi px_cl;

/* Opens the first library that has a platform, once in a process. */
pxl_status px_cl_load(void);
/* Adds the size and date of the driver's files to `hash`. */
uint64_t px_cl_hash_driver(uint64_t hash, cl_platform_id platform);

/* PXL_OK, or PXL_ERROR_DEVICE with what failed and the code's name. */
pxl_status px_cl_check(cl_int code, const char *action);
#define PX_CL_TRY(call, action) PX_TRY(px_cl_check(call, action))

/* Waits for `last`, which may be NULL for `first`, gives the time from the start of one to the end
 * of the other, and releases both. */
pxl_status px_cl_time_events(cl_event first, cl_event last, int64_t *ns);
