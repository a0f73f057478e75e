/* The OpenCL executor: planes stay on the device between launches. An executor holds the queues
 * and buffers, and outlives the plans of one job as its parameters change. */
#pragma once

#include "graph/builder.h"
#include "opencl/device.h"
#include "opencl/options.h"

typedef struct PxClExecutor PxClExecutor;
typedef struct PxClPlan PxClPlan;

/* It has `sets` buffer sets, each for `batch` frames; up to `threads` copy frames. Fills in the
 * defaults of `options`, which must outlive the executor. */
pxl_status px_cl_executor_create(PxClOptions *options, uint32_t batch, uint32_t sets,
                                 uint32_t threads, PxClExecutor **created);
/* Waits for what is running. Its plans are released first. NULL is accepted. */
void px_cl_executor_destroy(PxClExecutor *executor);
/* From now on the driver gets no output frame to write to, unless it is in px_cl_host_alloc's
 * memory: one that has hung may wake and write after the caller has freed it. Call it before
 * planning. */
void px_cl_shield_outputs(PxClExecutor *executor);
PxClDevice *px_cl_executor_device(const PxClExecutor *executor);

/* Builds the programs, in leaner variants where the device refuses one. The plan lives in the
 * graph's arena. PXL_ERROR_UNAVAILABLE if some node has no variant that the device takes. */
pxl_status px_cl_plan(PxClExecutor *executor, PxGraph *graph, PxClPlan **planned);
/* NULL is accepted. */
void px_cl_plan_release(PxClPlan *plan);
/* Counts the nodes, from one end of the graph, whose leanest kernels the device takes. */
pxl_status px_cl_find_usable(PxClExecutor *executor, PxGraph *graph, bool from_end,
                             uint32_t *count);
/* Equal for graphs that need the same programs. */
pxl_status px_cl_signature(PxClExecutor *executor, PxGraph *graph, uint64_t *signature);

/* Whether every program has been seen to give the CPU's bytes in this process. */
bool px_cl_plan_is_trusted(const PxClPlan *plan);
/* Records that they have, and saves them to the disk cache. */
void px_cl_plan_trust(PxClPlan *plan);
/* Records that the plan gave wrong bytes. True if planning again will try other programs. */
bool px_cl_plan_distrust(PxClPlan *plan);

/* Makes the buffers that the plan needs and the executor lacks. */
pxl_status px_cl_reserve(PxClPlan *plan);
pxl_status px_cl_set_local_size(PxClPlan *plan, uint32_t kernel, PxClLocalSize size);

typedef struct PxClWork {
    const pxl_frame *inputs, *outputs; /* they last until the work is waited for */
    uint32_t count;                    /* at most px_cl_batch */
    pxl_timing *timing;                /* added to, unless NULL */
    int64_t (*now_ns)(void);
    bool marked; /* put a mark in the device's output first, and fail if it is still there after */
} PxClWork;

/* Whether hooks, host planes or state make the plan take one frame at a time. */
bool px_cl_is_serial(const PxClPlan *plan);
uint32_t px_cl_batch(const PxClPlan *plan);
/* After a failure of either, the set is free and the device no longer touches the frames. */
pxl_status px_cl_start(PxClPlan *plan, uint32_t set, const PxClWork *work);
pxl_status px_cl_wait(PxClPlan *plan, uint32_t set);

/* Copies rows of a state plane to the host, for a look at a frame that is not committed yet. */
pxl_status px_cl_copy_state(PxClExecutor *executor, const PxPlane *plane, uint32_t first,
                            uint32_t end);
/* Moves each latest state from the device to the host, until one of them is lost. */
pxl_status px_cl_fetch_state(PxClExecutor *executor, PxMemory *memory);

void px_cl_describe(const PxClPlan *plan, pxl_plan *description);
uint32_t px_cl_step_count(const PxClPlan *plan);
void px_cl_describe_step(const PxClPlan *plan, uint32_t index, pxl_step *step);
/* Writes the source of each launch. */
pxl_status px_cl_list_sources(PxClPlan *plan, FILE *to);
/* Forgets the kernels' times. */
void px_cl_reset_times(PxClPlan *plan);
