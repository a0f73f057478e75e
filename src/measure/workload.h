/* A job with its frames and its right answers: what any way of running it is checked and timed on.
 */
#pragma once

#include "engine/turns.h"
#include "measure/sweep.h"

/* The device in hand, and an earlier one whose best way is raced against it. */
enum { PX_HELD_DEVICES = 2 };

typedef struct PxHeldDevice {
    PxClDevice *device;     /* NULL if there is none */
    PxClHostMemory *memory; /* of its outputs; NULL if they are the ordinary ones */
} PxHeldDevice;

typedef struct PxWorkload {
    PxWatchdog *watchdog;
    PxRequest request;
    PxArena arena;
    uint32_t batch;
    pxl_frame decoy;   /* unlike the sample, so that no stale result can pass for a new one */
    pxl_frame *inputs; /* the sample and its copies in turn, `turns` - 1 more than a batch */
    uint32_t turns, turn;
    pxl_frame *outputs;      /* `batch` in ordinary memory, then `batch` for each held device */
    uint64_t expected[2];    /* the scalar code's results for the decoy, and then for the sample */
    uint64_t expected_state; /* after those two */
    bool remembers;          /* a result may depend on earlier frames */
    bool can_take_turns;     /* in a job, the CPU and a device could share its frames */
    PxHeldDevice held[PX_HELD_DEVICES];
    pxl_frame *stream_outputs; /* PX_TURN_FRAMES, for `held[0]` */
    PxClHostMemory *stream_memory[PX_TURN_FRAMES];
} PxWorkload;

/* The request for a caller's job. `options` may be NULL. */
PxRequest px_request_of(const char *stages, const pxl_desc *input,
                        const pxl_pipeline_options *options);

/* Runs the scalar code. The workload, zeroed at first, is to be closed in either case. */
pxl_status px_workload_open(PxWorkload *workload, PxWatchdog *watchdog, const PxRequest *request,
                            const pxl_frame *sample);
void px_workload_close(PxWorkload *workload);

/* Holds a device open, so that engines share its programs and write to its own memory. The first
 * becomes `held[0]`. All are to be released together, in either case. */
pxl_status px_workload_hold_device(PxWorkload *workload, uint32_t index);
void px_workload_release_device(PxWorkload *workload);

/* Makes the outputs of a stream, which last until the devices are released. */
pxl_status px_workload_ready_stream(PxWorkload *workload);
/* Does with a result what the application would. */
pxl_status px_workload_consume(const PxWorkload *workload, const pxl_frame *output);

/* An engine that has just given the scalar code's bytes. */
pxl_status px_workload_engine(const PxWorkload *workload, const PxChoice *choice,
                              PxEngine **engine);
/* The whole job for one batch, with the reading of its results. */
pxl_status px_workload_run(PxWorkload *workload, PxEngine *engine);
/* The decoy or the sample, in phases. `check` needs a job that does not remember. */
pxl_status px_workload_run_timed(const PxWorkload *workload, PxEngine *engine, bool decoy,
                                 bool check, pxl_timing *timing);

/* ---- The job's own kernels ---- */

/* The `kernel`th OpenCL step. False past the last one that can have a local size of its own. */
bool px_kernel_step(const PxEngine *engine, uint32_t kernel, pxl_step *step);

PxClLocalSize px_local_size_of(const PxSize *size);

/* Sweeps one kernel of an OpenCL engine that has just been checked, and leaves it as it was. */
void px_sweep_kernel(const PxWorkload *workload, PxEngine *engine, uint32_t kernel, PxSweep *sweep,
                     PxLauncher limits);
