/* The search on one OpenCL device. A step that loses its process is repeated in a new one, without
 * the candidate or local size to blame. */
#include "tune/search.h"

/* A kernel with less of the kernels' time than this is not worth a sweep. */
static const double LEAST_SHARE = 0.05;
/* Of the device's time, for its last race, if that is worth running. */
static const double TOGETHER_SHARE = 0.25;

typedef void Step(PxSearch *search, PxChoice choice, PxRace *race);

static void enter(PxSearch *search, PxRace *race, const PxChoice *choice) {
    px_race_enter(race, px_candidate(search, choice));
}

static void try_whole(PxSearch *search, PxChoice choice, PxRace *race) {
    enter(search, race, &choice);
}

/* A back end that is named runs every stage or fails. */
static void try_cuts(PxSearch *search, PxChoice choice, PxRace *race) {
    const PxCandidate *whole = px_candidate(search, &choice);
    if (!whole || whole->status != PXL_ERROR_UNAVAILABLE ||
        search->options->backend == PXL_BACKEND_OPENCL)
        return;
    choice.cut = PX_CUT_GPU_FIRST;
    enter(search, race, &choice);
    choice.cut = PX_CUT_CPU_FIRST;
    enter(search, race, &choice);
}

static void vary_transfer(PxSearch *search, PxChoice choice, PxRace *race) {
    for (uint32_t way = PXL_TRANSFER_COPY; pxl_transfer_name((pxl_transfer)way); way++) {
        choice.cl.transfer = (pxl_transfer)way;
        if (search->options->transfer == PXL_TRANSFER_DEFAULT)
            enter(search, race, &choice);
    }
}

static void vary_item_pixels(PxSearch *search, PxChoice choice, PxRace *race) {
    static const uint32_t counts[] = {4, PX_CL_MAX_ITEM_PIXELS, 1, 8};
    choice.cl.quads = false;
    for (size_t i = 0; i < PX_COUNT(counts); i++) {
        choice.cl.item_pixels = counts[i];
        enter(search, race, &choice);
    }
}

static void vary_tiles(PxSearch *search, PxChoice choice, PxRace *race) {
    choice.cl.tiles = !choice.cl.tiles;
    enter(search, race, &choice);
}

/* Smaller blocks take more instructions but fewer registers, which a small GPU may be short of. */
static void vary_quads(PxSearch *search, PxChoice choice, PxRace *race) {
    const uint32_t fewest =
        search->devices.info[search->device.index].embedded_profile ? 4 : PX_CL_MAX_ITEM_PIXELS;
    choice.cl.quads = true;
    for (uint32_t pixels = PX_CL_MAX_ITEM_PIXELS; pixels >= fewest; pixels /= 2) {
        choice.cl.item_pixels = pixels;
        enter(search, race, &choice);
    }
}

static void vary_fusion(PxSearch *search, PxChoice choice, PxRace *race) {
    choice.cl.no_fusion = true;
    enter(search, race, &choice);
}

/* ---- Local sizes ---- */

typedef struct Kernels {
    PxEngine *engine;
    uint32_t count, heaviest;
    double share[PX_CL_SIZED_KERNELS]; /* of the kernels' time */
    double transfer_ns;
} Kernels;

static pxl_status weigh_kernels(const PxWorkload *workload, Kernels *kernels) {
    double total = 0, least[PX_CL_SIZED_KERNELS] = {0};
    for (uint32_t run = 0; run < 3; run++) {
        pxl_timing timing;
        pxl_step step;
        PX_TRY(px_workload_run_timed(workload, kernels->engine, false, false, &timing));
        const double moving = (double)(timing.upload_ns + timing.readback_ns) / workload->batch;
        kernels->transfer_ns = run == 0 ? moving : PX_MIN(moving, kernels->transfer_ns);
        for (kernels->count = 0; px_kernel_step(kernels->engine, kernels->count, &step);) {
            const double ns = (double)PX_MAX(step.time_ns, 1);
            least[kernels->count] = run == 0 ? ns : PX_MIN(ns, least[kernels->count]);
            kernels->count++;
        }
    }
    for (uint32_t i = 0; i < kernels->count; i++) {
        total += least[i];
        kernels->heaviest = least[i] > least[kernels->heaviest] ? i : kernels->heaviest;
    }
    for (uint32_t i = 0; i < kernels->count; i++)
        kernels->share[i] = least[i] / total;
    return PXL_OK;
}

/* A share of the time that is left, keeping some for the races that follow. */
static PxLauncher limits_for(const PxSearch *search, double share) {
    const int64_t now = px_watchdog_now(&search->watchdog);
    const int64_t ns = (int64_t)(0.75 * share * (double)(search->until - now));
    return (PxLauncher){.device = &search->devices.info[search->device.index],
                        .budget_ns = ns,
                        .until = now + ns,
                        .brief = true};
}

static void note_skip(PxSearch *search, const char *why, const char *what) {
    px_line_set(px_search_note(search), "device %u: the local-size search was skipped: %s%s",
                search->device.index, why, what);
}

/* The heaviest kernel is swept in any case, so the device is probed only if that one is flat. */
static bool size_has_no_effect(PxSearch *search, const Kernels *kernels) {
    PxDeviceSearch *device = &search->device;
    PxSweep *sweep = &device->sweeps[kernels->heaviest];
    const double share = PX_MAX(kernels->share[kernels->heaviest], 0.4);
    px_sweep_kernel(search->workload, kernels->engine, kernels->heaviest, sweep,
                    limits_for(search, share));
    if (sweep->result.verdict != PXL_VERDICT_NO_EFFECT)
        return false;
    px_watchdog_step(&search->watchdog, device->failure);
    if (px_probe_device(&search->watchdog, &device->probe, search->workload->held[0].device,
                        limits_for(search, 0.7)) != PXL_OK ||
        px_device_verdict(&device->probe) != PXL_VERDICT_NO_EFFECT)
        return false;
    note_skip(search, "it has no effect on this device, nor on the heaviest kernel, ",
              sweep->kernel);
    return true;
}

/* The fastest size, if it is clearly ahead of the one in use. It must still win a race of the whole
 * job. */
static void adopt_best_size(const PxSweep *sweep, const pxl_step *step, PxClLocalSize *local) {
    const PxSize *best = NULL;
    double in_use = 0;
    for (const PxSize *size = sweep->size; size < sweep->size + sweep->result.size_count; size++) {
        if (size->median_ns > 0 && (!best || size->median_ns < best->median_ns))
            best = size;
        if (size->asked[0] == step->local_size[0] && size->asked[1] == step->local_size[1])
            in_use = size->median_ns;
    }
    if (best && (in_use <= 0 || best->median_ns * 1.03 < in_use))
        *local = px_local_size_of(best);
}

static void note_sweep(PxSearch *search, const PxSweep *sweep) {
    const pxl_sweep *result = &sweep->result;
    const PxSize *lost = NULL;
    uint32_t timed = 0;
    for (const PxSize *size = sweep->size; size < sweep->size + result->size_count; size++) {
        timed += size->median_ns > 0;
        lost = !lost && size->failure[0] != '\0' ? size : lost;
    }
    if (timed > 1)
        px_line_set(px_search_note(search),
                    "device %u, %.60s: local size: %s; of %u sizes the slowest takes %.2f times as "
                    "long as the fastest",
                    search->device.index, sweep->kernel, pxl_verdict_name(result->verdict), timed,
                    result->slowest_over_fastest);
    if (lost)
        px_line_set(px_search_note(search), "device %u, %.60s: local size %ux%u was left out: %s",
                    search->device.index, sweep->kernel, lost->asked[0], lost->asked[1],
                    lost->failure);
}

static void sweep_kernels(PxSearch *search, const Kernels *kernels, PxChoice *choice) {
    PxSweep *sweeps = search->device.sweeps;
    double left = 1 - kernels->share[kernels->heaviest];
    for (uint32_t i = 0; i < kernels->count; i++) {
        if (i == kernels->heaviest || kernels->share[i] < LEAST_SHARE)
            continue;
        px_sweep_kernel(search->workload, kernels->engine, i, &sweeps[i],
                        limits_for(search, kernels->share[i] / PX_MAX(left, kernels->share[i])));
        left -= kernels->share[i];
    }
    pxl_step step;
    for (uint32_t i = 0; px_kernel_step(kernels->engine, i, &step); i++) {
        adopt_best_size(&sweeps[i], &step, &choice->cl.kernel_local[i]);
        note_sweep(search, &sweeps[i]);
    }
}

static bool transfers_rule_out(const PxSearch *search, const Kernels *kernels) {
    return search->watchdog.options.optimize == PXL_OPTIMIZE_TIME && !search->best->choice.opencl &&
           kernels->transfer_ns > 1.25 * search->best->ns;
}

static void vary_local_sizes(PxSearch *search, PxChoice choice, PxRace *race) {
    PxCandidate *best = search->device.best;
    if (!best || search->options->local_size[0] != 0)
        return;
    Kernels kernels = {0};
    px_watchdog_step(&search->watchdog, best->failure);
    if (px_workload_engine(search->workload, &choice, &kernels.engine) != PXL_OK ||
        weigh_kernels(search->workload, &kernels) != PXL_OK) {
        px_line_set(best->failure, "%s", pxl_reason());
    } else if (transfers_rule_out(search, &kernels)) {
        note_skip(search, "the transfers alone take longer than the CPU does", "");
    } else if (kernels.count > 0 && !size_has_no_effect(search, &kernels)) {
        sweep_kernels(search, &kernels, &choice);
        enter(search, race, &choice);
    }
    px_watchdog_step(&search->watchdog, search->device.failure);
    px_engine_destroy(kernels.engine);
}

/* ---- The steps in turn ---- */

/* An earlier device's best way needs that device's own memory for a fair race. If the device cannot
 * be opened, the race finds that out. */
static void hold_device_of_best(PxSearch *search) {
    const PxChoice *choice = &search->best->choice;
    if (!choice->opencl || choice->cl.device == search->device.index)
        return;
    px_watchdog_step(&search->watchdog, search->best->failure);
    (void)px_workload_hold_device(search->workload, choice->cl.device);
}

/* The default runs too, so that the report's times are from the same minute. */
static void challenge(PxSearch *search) {
    PxCandidate *own = search->device.best;
    if (!own || own == search->best)
        return;
    if (search->options->backend == PXL_BACKEND_OPENCL && !search->best->choice.opencl) {
        search->best = own;
        return;
    }
    if (px_cost(search, own) > PX_HOPELESS * px_cost(search, search->best))
        return;
    hold_device_of_best(search);
    PxRace race = {2, {search->best, own}};
    if (search->options->backend != PXL_BACKEND_OPENCL)
        px_race_enter(&race, search->standard);
    PxCandidate *winner = px_race_run(search, &race, 0.2);
    search->best = winner ? winner : search->cpu_best;
}

void px_drop_failed(PxSearch *search) {
    if (search->best->failure[0] != '\0')
        search->best = search->cpu_best;
    if (search->device.best && search->device.best->failure[0] != '\0')
        search->device.best = NULL;
}

static void keep_time_for_together(PxSearch *search) {
    const PxDeviceSearch *device = &search->device;
    search->until = device->until;
    if (px_together_may_win(search))
        search->until -= (int64_t)(TOGETHER_SHARE * (double)(device->until - device->start));
}

/* False if the budget ran out. */
static bool take_steps(PxSearch *search) {
    static Step *const steps[] = {try_whole,  try_cuts,   vary_transfer, vary_item_pixels,
                                  vary_tiles, vary_quads, vary_fusion,   vary_local_sizes};
    PxDeviceSearch *device = &search->device;
    for (; device->step < PX_COUNT(steps) && !search->watchdog.cancelled; device->step++) {
        px_drop_failed(search);
        keep_time_for_together(search);
        if (px_watchdog_now(&search->watchdog) > search->until) {
            px_line_set(px_search_note(search),
                        "device %u: the budget ran out before the end of its search",
                        device->index);
            return false;
        }
        PxCandidate *before = device->best;
        PxRace race = {0};
        px_race_enter(&race, before);
        steps[device->step](search, before ? before->choice : device->base, &race);
        if (race.count == (before != NULL))
            continue;
        device->best = px_race_run(search, &race, 0.4);
        if (before && before == search->best && device->best)
            search->best = device->best;
        else if (device->best != before)
            challenge(search);
    }
    return true;
}

static void finish(PxSearch *search, bool has_time) {
    PxDeviceSearch *device = &search->device;
    px_drop_failed(search);
    const PxCandidate *own = device->best;
    if (has_time && own && px_cost(search, own) <= PX_HOPELESS * px_cost(search, search->best)) {
        hold_device_of_best(search);
        keep_time_for_together(search);
        px_run_finals(search, device);
    }
    if (search->best->choice.opencl && search->best->choice.cl.device == device->index)
        device->best = search->best;
    search->until = device->until;
    px_race_together(search);
}

pxl_status px_search_device(PxWatchdog *watchdog) {
    PxSearch *search = (PxSearch *)watchdog;
    PxDeviceSearch *device = &search->device;
    if (device->failure[0] != '\0')
        return px_fail(PXL_ERROR_DEVICE, "%s", device->failure);
    px_watchdog_tell(watchdog, "opening", search->devices.info[device->index].name);
    px_watchdog_step(watchdog, device->failure);
    const pxl_status status = px_workload_hold_device(search->workload, device->index);
    if (status == PXL_OK)
        finish(search, take_steps(search));
    px_watchdog_step(watchdog, device->failure);
    px_workload_release_device(search->workload);
    return status;
}
