/* The search as a whole, and its part on the CPU, which needs no child process. */
#include "tune/search.h"

#include <string.h>

#include "base/cpu_features.h"

/* Shares of the budget. The rest is for finishing a step that has begun. */
static const double CPU_SHARE = 0.35, SEARCH_SHARE = 0.9;

typedef void Variation(PxSearch *search, PxChoice choice, PxRace *race);

char *px_search_note(PxSearch *search) {
    search->note_count += search->note_count < PX_MAX_TUNE_NOTES;
    return search->notes[search->note_count - 1];
}

static void vary_threads(PxSearch *search, PxChoice choice, PxRace *race) {
    const uint32_t cores = px_allowed_cores();
    for (uint32_t threads = 1; search->options->threads == 0 && threads < 2 * cores; threads *= 2) {
        choice.cpu.bands = PX_MIN(threads, cores);
        px_race_enter(race, px_candidate(search, &choice));
    }
}

static void vary_instructions(PxSearch *search, PxChoice choice, PxRace *race) {
    const pxl_backend asked = search->options->backend;
    if (asked > PXL_BACKEND_CPU && asked != PXL_BACKEND_OPENCL)
        return;
    for (uint32_t backend = PXL_BACKEND_NEON; backend >= PXL_BACKEND_SCALAR; backend--) {
        choice.cpu.backend = (pxl_backend)backend;
        if (pxl_cpu_supports(choice.cpu.backend))
            px_race_enter(race, px_candidate(search, &choice));
    }
}

static void vary_strips(PxSearch *search, PxChoice choice, PxRace *race) {
    for (uint32_t rows = 4; search->options->strip_rows == 0 && rows <= 64; rows *= 4) {
        choice.cpu.strip_rows = rows;
        px_race_enter(race, px_candidate(search, &choice));
    }
}

static void vary_copying(PxSearch *search, PxChoice choice, PxRace *race) {
    choice.cpu.copy_input = true;
    px_race_enter(race, px_candidate(search, &choice));
}

/* A winner of many races may just have been lucky, so it must beat the default once more. */
static void confirm(PxSearch *search, PxChoice choice, PxRace *race) {
    (void)choice;
    *race = (PxRace){1, {search->standard}};
    px_race_enter(race, search->best);
}

/* What is likely to gain most comes first, in case the budget runs out. */
static pxl_status search_cpu(PxSearch *search, PxChoice choice, int64_t until) {
    static Variation *const steps[] = {vary_threads, vary_copying, vary_strips, vary_instructions,
                                       confirm};
    PxWatchdog *watchdog = &search->watchdog;
    choice.opencl = false;
    search->until = until;
    search->standard = px_candidate(search, &choice);
    search->best = px_race_run(search, &(PxRace){1, {search->standard}}, 0);
    for (uint32_t step = 0; search->best && step < PX_COUNT(steps); step++) {
        const uint32_t steps_left = (uint32_t)PX_COUNT(steps) - step;
        PxRace race = {1, {search->best}};
        steps[step](search, search->best->choice, &race);
        if (race.count > 1 && px_watchdog_now(watchdog) < until)
            search->best = px_race_run(search, &race, 1.0 / steps_left);
    }
    if (watchdog->cancelled)
        return px_fail(PXL_INTERRUPTED, "interrupted");
    search->cpu_best = search->best;
    if (search->best)
        return PXL_OK;
    return px_fail(search->standard->status, "%s", search->standard->failure);
}

static pxl_status list_devices(PxWatchdog *watchdog) {
    px_list_devices(watchdog, &((PxSearch *)watchdog)->devices);
    return PXL_OK;
}

static pxl_status try_device(PxSearch *search, uint32_t index, PxChoice base, int64_t until) {
    PxDeviceSearch *device = &search->device;
    memset(device, 0, sizeof *device);
    device->index = base.cl.device = index;
    device->start = px_watchdog_now(&search->watchdog);
    search->until = device->until = until;
    device->base = base;
    const pxl_status status = px_watchdog_persist(&search->watchdog, px_search_device);
    px_drop_failed(search);
    if (status == PXL_INTERRUPTED || status == PXL_ERROR_MEMORY)
        return status;
    if (status != PXL_OK)
        px_line_set(px_search_note(search), "device %u (%.40s): its search ended early: %s", index,
                    search->devices.info[index].name, pxl_reason());
    return PXL_OK;
}

/* An OpenCL device that runs on the CPU, such as PoCL, seldom beats the vector code. */
static int64_t weight_of(const PxClDeviceInfo *info) {
    return info->is_gpu ? 8 : 1;
}

static pxl_status search_devices(PxSearch *search, PxChoice base, int64_t until) {
    PxWatchdog *watchdog = &search->watchdog;
    const PxDeviceList *devices = &search->devices;
    const pxl_status status = px_watchdog_run(watchdog, list_devices);
    if (status == PXL_INTERRUPTED || status == PXL_ERROR_MEMORY)
        return status;
    PX_TRY(px_check_device_number(watchdog, devices, base.cl.device));
    if (devices->count == 0)
        px_line_set(px_search_note(search), "OpenCL was left out: %s", devices->failure);

    base.opencl = true;
    base.cpu = search->best->choice.cpu;
    const uint32_t first = watchdog->options.one_device ? base.cl.device : 0;
    const uint32_t end = watchdog->options.one_device ? first + 1 : devices->count;
    int64_t weights = 0;
    for (uint32_t index = first; index < end; index++)
        weights += weight_of(&devices->info[index]);
    for (uint32_t index = first; index < end; index++) {
        const int64_t now = px_watchdog_now(watchdog), weight = weight_of(&devices->info[index]);
        const int64_t share = (until - now) / PX_MAX(weights, weight) * weight;
        weights -= weight;
        if (share > 0)
            PX_TRY(try_device(search, index, base, now + share));
        else
            px_line_set(px_search_note(search), "device %u was not tried: the budget ran out",
                        index);
    }
    return PXL_OK;
}

static pxl_status explain_no_device(const PxSearch *search) {
    const char *why = search->note_count > 0 ? search->notes[0] : "the budget ran out";
    for (uint32_t i = search->candidate_count; i-- > 0;)
        if (search->candidates[i].choice.opencl && search->candidates[i].failure[0] != '\0')
            why = search->candidates[i].failure;
    if (search->devices.count == 0)
        return px_fail(PXL_ERROR_UNAVAILABLE, "%s", search->devices.failure);
    return px_fail(PXL_ERROR_DEVICE, "no way to run the job on OpenCL worked: %s", why);
}

static bool has_untried(const PxSearch *search) {
    for (uint32_t i = 0; i < search->candidate_count; i++)
        if (search->candidates[i].plan == 0 && search->candidates[i].failure[0] == '\0')
            return true;
    return false;
}

/* A device's finals are part of its own search. */
static pxl_status finish_on_cpu(PxSearch *search, int64_t until) {
    search->until = until;
    px_run_finals(search, NULL);
    if (search->watchdog.cancelled)
        return px_fail(PXL_INTERRUPTED, "interrupted");
    if (search->best->failure[0] != '\0')
        return px_fail(search->best->status, "%s", search->best->failure);
    return PXL_OK;
}

pxl_status px_search(PxSearch *search, int64_t start) {
    const double budget_ns = search->watchdog.options.budget_s * 1e9;
    const pxl_backend asked = search->options->backend;
    const bool with_opencl = asked == PXL_BACKEND_AUTO || asked == PXL_BACKEND_OPENCL;
    const int64_t until = start + (int64_t)(SEARCH_SHARE * budget_ns);
    PxChoice choice;
    PX_TRY(px_choice_of_options(search->options, &choice));
    const int64_t cpu_share = (int64_t)(CPU_SHARE * budget_ns);
    PX_TRY(search_cpu(search, choice, with_opencl ? start + cpu_share : until));
    if (!with_opencl)
        return finish_on_cpu(search, until);
    /* A slow device may use up the rest of the budget. */
    if (asked == PXL_BACKEND_AUTO)
        PX_TRY(finish_on_cpu(search, start + cpu_share));
    search->watchdog.deadline = start + (int64_t)budget_ns;
    PX_TRY(search_devices(search, choice, until));
    if (asked == PXL_BACKEND_OPENCL && !search->best->choice.opencl)
        return explain_no_device(search);
    /* Where there is no device, its share goes to a CPU search that was cut short. */
    if (search->devices.count == 0 && has_untried(search) &&
        until - px_watchdog_now(&search->watchdog) > cpu_share)
        PX_TRY(search_cpu(search, choice, until));
    if (!search->best->choice.opencl)
        PX_TRY(finish_on_cpu(search, until));
    if (search->together && search->together->ns < search->best->ns)
        search->best = search->together;
    return PXL_OK;
}
