/* One job, run in one chosen way: on the CPU, on an OpenCL device, or cut between the two. */
#pragma once

#include "cpu/cpu.h"
#include "engine/guard.h"
#include "opencl/device.h"
#include "opencl/options.h"
#include "plan/planner.h"

/* Where some node has no usable kernel, the device takes the nodes before the first such node, or
 * those after the last, and the CPU takes the rest. */
typedef enum PxCut { PX_CUT_NONE, PX_CUT_GPU_FIRST, PX_CUT_CPU_FIRST } PxCut;

/* Whether the CPU and the device take turns at a stream's frames, as turns.h has it. The one that
 * is named is the faster alone: it gets a frame if both are free, and all that are no stream. */
typedef enum PxTogether { PX_TOGETHER_NO, PX_TOGETHER_GPU_FIRST, PX_TOGETHER_CPU_FIRST } PxTogether;

/* Plain data. Zeroed, it is the best CPU path with its defaults. */
typedef struct PxChoice {
    PxCpuOptions cpu; /* zero fields get defaults; also serves a cut and a failed device */
    bool opencl;
    PxClOptions cl;
    PxCut cut;
    PxTogether together; /* with `opencl` */
} PxChoice;

typedef struct PxRequest {
    const char *stages;
    pxl_desc input;
    /* Of these an engine reads accept, no_fusion, max_pixels, batch, overlap and those for files.
     */
    pxl_pipeline_options options;
    bool survive_device;        /* the CPU checks the device, and takes over if it fails */
    int64_t (*now_ns)(void);    /* for timed runs; NULL is px_now_ns */
    PxSpan span;                /* which of the stages it runs; zero for all */
    PxGuardOptions guard;       /* zero calls the driver on the caller's thread */
    bool is_stream;             /* its user can bring several frames at once, for px_turns_run */
    const PxClOptions *variant; /* a pipeline takes it in place of the device's default */
} PxRequest;

typedef struct PxEngine PxEngine;

/* The choice that the options' back end, threads, device, local size and transfer ask for. */
pxl_status px_choice_of_options(const pxl_pipeline_options *options, PxChoice *choice);
pxl_status px_guard_of_options(const pxl_pipeline_options *options, PxGuardOptions *guard);

/* Builds and checks the device's programs too. PXL_ERROR_UNAVAILABLE: no such device, or a node
 * has no usable kernel (try a cut). PXL_ERROR_DEVICE: wrong pixels, or a failure. PXL_ERROR_USAGE:
 * a wrong request, or a refused local size. Nothing passed in is kept. */
pxl_status px_engine_create(const PxRequest *request, const PxChoice *choice, PxEngine **created);
/* NULL is accepted. */
void px_engine_destroy(PxEngine *engine);

/* As their pxl_pipeline_ namesakes. `timing` may be NULL. */
pxl_status px_engine_update(PxEngine *engine, const char *stages);
pxl_status px_engine_reset(PxEngine *engine);
pxl_status px_engine_run(PxEngine *engine, const pxl_frame *inputs, pxl_frame *outputs,
                         uint32_t count, pxl_timing *timing);
pxl_status px_engine_submit(PxEngine *engine, const pxl_frame *input, pxl_frame *output);
pxl_status px_engine_collect(PxEngine *engine);

/* Adds the state planes that the latest frame left to `hash`. It brings them to the host. */
pxl_status px_engine_hash_state(PxEngine *engine, uint64_t *hash);

/* Changes the local size of the `kernel`th OpenCL step without building anything. A refused size
 * is PXL_ERROR_USAGE, names the limit, and changes nothing. */
pxl_status px_engine_set_local_size(PxEngine *engine, uint32_t kernel, PxClLocalSize size);

/* Whether frames that were submitted have yet to be collected. */
bool px_engine_is_busy(const PxEngine *engine);
/* The stage text in force. Valid until the next run or update. */
const char *px_engine_stages(const PxEngine *engine);
/* The choice in force, with its defaults filled in. */
const PxChoice *px_engine_choice(const PxEngine *engine);
/* For its input, output, mapping and measures. Valid until the next run or update. */
const PxGraph *px_engine_graph(const PxEngine *engine);
/* NULL on the CPU, and once the driver has hung. */
PxClDevice *px_engine_device(const PxEngine *engine);
void px_engine_describe(const PxEngine *engine, pxl_plan *plan);
bool px_engine_describe_step(const PxEngine *engine, uint32_t index, pxl_step *step);
pxl_status px_engine_list(PxEngine *engine, pxl_listing what, FILE *to);
const char *px_engine_note(const PxEngine *engine, uint32_t index);
