/* A build without OpenCL. Nothing can be opened, so the calls on open objects are never reached. */
#include "base/status.h"
#include "opencl/bare_kernel.h"
#include "opencl/executor.h"
#include "opencl/files.h"
#include "opencl/user_kernel.h"

#ifndef PX_NO_OPENCL_REASON
#define PX_NO_OPENCL_REASON "it was left out"
#endif

// NOLINTBEGIN(bugprone-macro-parentheses,misc-unused-parameters,readability-non-const-parameter)
#pragma GCC diagnostic ignored "-Wunused-parameter"

static pxl_status absent(void) {
    return px_fail(PXL_ERROR_UNAVAILABLE, "this build has no OpenCL: %s", PX_NO_OPENCL_REASON);
}

#define FAILS(call)      \
    pxl_status call {    \
        return absent(); \
    }
#define GIVES(type, call, value) \
    type call {                  \
        return value;            \
    }
#define IGNORES(call) \
    void call {}

// clang-format off
GIVES(const char *, pxl_opencl_build_log(void), "")
IGNORES(px_cl_set_build_log(const char *log))
GIVES(bool, px_cl_is_loaded(void), false)
FAILS(px_cl_device_count(uint32_t *count))
FAILS(px_cl_device_info(uint32_t index, PxClDeviceInfo *info))
FAILS(px_cl_device_open(uint32_t index, PxClDevice **opened))
IGNORES(px_cl_device_close(PxClDevice *device))
FAILS(px_cl_copy_bandwidth(PxClDevice *device, double *bytes_per_second))
FAILS(px_cl_host_alloc(PxClDevice *device, size_t bytes, PxClHostMemory **memory, uint8_t **data))
IGNORES(px_cl_host_free(PxClHostMemory *memory))

FAILS(px_cl_bare_create(PxClDevice *device, const PxClBareSetup *setup, PxClBareKernel **created))
IGNORES(px_cl_bare_destroy(PxClBareKernel *bare))
IGNORES(px_cl_bare_limits(const PxClBareKernel *bare, uint32_t *max_group, uint32_t *group_multiple))
FAILS(px_cl_bare_launch(PxClBareKernel *bare, const uint32_t local[2], uint32_t repeats,
                         int64_t *event_ns))
FAILS(px_cl_bare_write_output(PxClBareKernel *bare, const void *from))
FAILS(px_cl_bare_read_output(PxClBareKernel *bare, void *to))
FAILS(px_cl_user_create(PxClDevice *device, const PxClUserSource *source, PxClKernelFacts *facts,
                        PxClUserKernel **created))
IGNORES(px_cl_user_destroy(PxClUserKernel *user))
FAILS(px_cl_user_set_value(PxClUserKernel *user, uint32_t index, const void *value, size_t bytes))
FAILS(px_cl_user_set_buffer(PxClUserKernel *user, uint32_t index, size_t bytes))
FAILS(px_cl_user_write(PxClUserKernel *user, uint32_t index, const void *from, size_t bytes))
FAILS(px_cl_user_read(PxClUserKernel *user, uint32_t index, void *to, size_t bytes))
FAILS(px_cl_user_launch(PxClUserKernel *user, const uint32_t global[3], const uint32_t local[3],
                        uint32_t repeats, int64_t *event_ns))
GIVES(const PxClFile *, px_cl_file(const char *name), NULL)

FAILS(px_cl_executor_create(PxClOptions *options, uint32_t batch, uint32_t sets, uint32_t threads,
                            PxClExecutor **created))
IGNORES(px_cl_executor_destroy(PxClExecutor *executor))
IGNORES(px_cl_shield_outputs(PxClExecutor *executor))
GIVES(PxClDevice *, px_cl_executor_device(const PxClExecutor *executor), NULL)
FAILS(px_cl_plan(PxClExecutor *executor, PxGraph *graph, PxClPlan **planned))
IGNORES(px_cl_plan_release(PxClPlan *plan))
FAILS(px_cl_find_usable(PxClExecutor *executor, PxGraph *graph, bool from_end, uint32_t *count))
FAILS(px_cl_signature(PxClExecutor *executor, PxGraph *graph, uint64_t *signature))
GIVES(bool, px_cl_plan_is_trusted(const PxClPlan *plan), false)
IGNORES(px_cl_plan_trust(PxClPlan *plan))
GIVES(bool, px_cl_plan_distrust(PxClPlan *plan), false)
FAILS(px_cl_reserve(PxClPlan *plan))
FAILS(px_cl_set_local_size(PxClPlan *plan, uint32_t kernel, PxClLocalSize size))
GIVES(bool, px_cl_is_serial(const PxClPlan *plan), true)
GIVES(uint32_t, px_cl_batch(const PxClPlan *plan), 1)
FAILS(px_cl_start(PxClPlan *plan, uint32_t set, const PxClWork *work))
FAILS(px_cl_wait(PxClPlan *plan, uint32_t set))
FAILS(px_cl_copy_state(PxClExecutor *executor, const PxPlane *plane, uint32_t first, uint32_t end))
FAILS(px_cl_fetch_state(PxClExecutor *executor, PxMemory *memory))
IGNORES(px_cl_describe(const PxClPlan *plan, pxl_plan *description))
GIVES(uint32_t, px_cl_step_count(const PxClPlan *plan), 0)
IGNORES(px_cl_describe_step(const PxClPlan *plan, uint32_t index, pxl_step *step))
FAILS(px_cl_list_sources(PxClPlan *plan, FILE *to))
IGNORES(px_cl_reset_times(PxClPlan *plan))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses,misc-unused-parameters,readability-non-const-parameter)
