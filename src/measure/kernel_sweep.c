/* Sweeping one kernel of a job: the whole chain runs, and the device's events time that kernel. */
#include "measure/sizes.h"
#include "measure/workload.h"

typedef struct Target {
    const PxWorkload *workload;
    PxEngine *engine;
    uint32_t kernel;
    bool decoy_next;
} Target;

bool px_kernel_step(const PxEngine *engine, uint32_t kernel, pxl_step *step) {
    for (uint32_t i = 0, seen = 0; px_engine_describe_step(engine, i, step); i++)
        if (step->backend == PXL_BACKEND_OPENCL && seen++ == kernel)
            return kernel < PX_CL_SIZED_KERNELS;
    return false;
}

PxClLocalSize px_local_size_of(const PxSize *size) {
    return (PxClLocalSize){(uint16_t)(size->asked[0] ? size->asked[0] : PX_CL_DRIVERS_SIZE),
                           (uint16_t)size->asked[1]};
}

/* Where results depend on earlier frames, only a new engine's can be checked. */
static pxl_status check_afresh(const Target *target) {
    PxEngine *engine = NULL;
    PX_TRY(px_workload_engine(target->workload, px_engine_choice(target->engine), &engine));
    px_engine_destroy(engine);
    return PXL_OK;
}

static pxl_status launch(void *context, const PxSize *size, uint32_t repeats,
                         PxLaunchTimes *times) {
    Target *target = context;
    const PxWorkload *workload = target->workload;
    PX_TRY(px_engine_set_local_size(target->engine, target->kernel, px_local_size_of(size)));
    if (workload->remembers && size->repeats == 0)
        PX_TRY(check_afresh(target));
    /* The sample and the decoy take turns, so that a launch that does nothing leaves a wrong
     * result. The decoy is a single frame, so with a batch it is not timed: it only overwrites the
     * last result. */
    pxl_timing timing;
    for (uint32_t i = 0; i < repeats; i++) {
        if (workload->batch > 1)
            PX_TRY(px_workload_run_timed(workload, target->engine, true, false, NULL));
        const bool decoy = target->decoy_next && workload->batch == 1;
        target->decoy_next = !decoy;
        PX_TRY(
            px_workload_run_timed(workload, target->engine, decoy, !workload->remembers, &timing));
        pxl_step step;
        px_kernel_step(target->engine, target->kernel, &step);
        times->event_ns += step.time_ns;
        times->wall_ns += timing.kernels_ns;
    }
    return PXL_OK;
}

void px_sweep_kernel(const PxWorkload *workload, PxEngine *engine, uint32_t kernel, PxSweep *sweep,
                     PxLauncher limits) {
    pxl_step step;
    if (sweep->done || !px_kernel_step(engine, kernel, &step))
        return;
    px_line_set(sweep->kernel, "%s", step.kernel);
    px_line_set(sweep->stage, "%s", step.stage);
    sweep->result.global_size[0] = step.global_size[0];
    sweep->result.global_size[1] = step.global_size[1];
    sweep->result.group_limit = step.max_group;
    sweep->result.preferred_multiple = step.group_multiple;
    px_sweep_plan(sweep, limits.device);
    px_sweep_add_size(sweep, step.local_size[0], step.local_size[1]);

    Target target = {workload, engine, kernel, true};
    const PxClLocalSize before = px_engine_choice(engine)->cl.kernel_local[kernel];
    limits.launch = launch;
    limits.context = &target;
    px_sweep_run(workload->watchdog, sweep, &limits);
    (void)px_engine_set_local_size(engine, kernel, before);
}
