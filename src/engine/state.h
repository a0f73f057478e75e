/* What the engine's files share. */
#pragma once

#include "engine/spot_check.h"
#include "opencl/executor.h"

/* One planning of the request. An engine has two: the one in use, and room for the next. */
typedef struct PxVersion {
    PxArena arena;
    const char *stages;
    PxChain chain;
    PxGraph *graph;
    PxCpuPlan *cpu; /* one of these two, or both for a cut */
    PxClPlan *cl;
    PxSpotSubject subject; /* if the device is checked */
} PxVersion;

/* A frame between submit and collect. */
typedef struct PxSubmitted {
    pxl_frame input, output;
    bool done;
} PxSubmitted;

struct PxEngine {
    PxRequest request; /* its stage text is the current version's */
    PxChoice choice;
    bool is_check;          /* it exists to check programs, so it takes them on trust */
    bool puts_off_takeover; /* other threads are reading its plan, so a failure is only returned */
    PxMemory memory;
    PxVersion versions[2];
    PxVersion *current;
    PxThreadPool *pool;
    PxClExecutor *executor;
    PxGuard *guard; /* all that may call the driver runs under it */
    PxSpotCheck spot;

    PxSubmitted submitted[PXL_MAX_IN_FLIGHT];
    uint32_t oldest_submitted, submitted_count;
    char failure_note[PX_REASON_BYTES];
    bool lost_state; /* in that failure */
};

pxl_status px_engine_make(const PxRequest *request, const PxChoice *choice, bool is_check,
                          PxEngine **created);
pxl_status px_engine_check_frames(const PxEngine *engine, const pxl_frame *input,
                                  const pxl_frame *output);
/* Gives up the device, which has just failed with `status`, and plans the job for the CPU.
 * Gives `status` back if the request does not allow that. */
pxl_status px_engine_leave_device(PxEngine *engine, pxl_status status);

/* Brings the state planes to the host, as far as the driver still answers. False if some are lost.
 */
bool px_rescue_state(PxEngine *engine);
/* Empties the arena without freeing its memory. */
void px_abandon_arena(PxArena *arena);

/* Cuts the graph where the usable kernels end. `cpu_side` is NULL if the device takes it all. */
pxl_status px_cut_graph(PxClExecutor *executor, PxGraph *graph, PxCut cut, PxGraph **device_side,
                        PxGraph **cpu_side);

/* Runs the version's programs and the CPU on the same frames. `same` says whether they agree. */
pxl_status px_check_programs(const PxEngine *engine, PxVersion *version, bool *same);
