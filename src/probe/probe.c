/* pxl_probe and pxl_probe_kernel: each device in a process of its own, and the report. */
#include <string.h>

#include "base/cpu_features.h"
#include "engine/files.h"
#include "measure/machine.h"
#include "measure/report.h"
#include "measure/sizes.h"
#include "measure/workload.h"
#include "probe/device_probe.h"
#include "probe/kernel_probe.h"

enum { DEFAULT_BUDGET_S = 10 };

/* Of the device in hand. */
typedef struct Findings {
    uint32_t index, kernel_count;
    PxLine failure, job_failure;
    PxDeviceProbe own;
    PxSweep kernels[PX_CL_SIZED_KERNELS];
    PxKernelProbe users;
    PxLine copy_failure;
    double copy_bytes_per_second;
} Findings;

typedef struct Probe {
    PxWatchdog watchdog;
    PxWorkload *workload;          /* NULL without a job */
    const PxKernelRequest *kernel; /* NULL without a kernel of the user's */
    PxChoice choice;
    PxDeviceList devices;
    Findings found;
} Probe;

static pxl_status list_devices(PxWatchdog *watchdog) {
    px_list_devices(watchdog, &((Probe *)watchdog)->devices);
    return PXL_OK;
}

static pxl_status sweep_job(Probe *probe, PxLauncher limits) {
    Findings *found = &probe->found;
    PxEngine *engine = NULL;
    pxl_step step;
    probe->choice.opencl = true;
    probe->choice.cl.device = found->index;
    px_watchdog_tell(&probe->watchdog, "building", "the job's kernels");
    px_watchdog_step(&probe->watchdog, found->job_failure);
    PX_TRY(px_workload_hold_device(probe->workload, found->index));
    PX_TRY(px_workload_engine(probe->workload, &probe->choice, &engine));
    while (px_kernel_step(engine, found->kernel_count, &step))
        found->kernel_count++;

    int64_t left = limits.budget_ns - found->own.sweep[0].spent_ns - found->own.sweep[1].spent_ns;
    for (uint32_t i = 0; px_kernel_step(engine, i, &step); i++) {
        limits.budget_ns = left / (found->kernel_count - i);
        px_sweep_kernel(probe->workload, engine, i, &found->kernels[i], limits);
        px_explain_flat(&found->own, &found->kernels[i], step.bytes * probe->workload->batch);
        left -= found->kernels[i].spent_ns;
    }
    px_watchdog_step(&probe->watchdog, found->job_failure);
    px_engine_destroy(engine);
    return PXL_OK;
}

static pxl_status probe_device(PxWatchdog *watchdog) {
    Probe *probe = (Probe *)watchdog;
    Findings *found = &probe->found;
    if (found->failure[0] != '\0')
        return px_fail(PXL_ERROR_DEVICE, "%s", found->failure);
    const PxLauncher limits = {.device = &probe->devices.info[found->index],
                               .budget_ns = (int64_t)(watchdog->options.budget_s * 1e9)};
    PxLauncher own = limits;
    own.budget_ns = probe->workload || probe->kernel ? limits.budget_ns * 2 / 5 : limits.budget_ns;
    PxClDevice *device = NULL;
    px_watchdog_tell(watchdog, "opening", limits.device->name);
    px_watchdog_step(watchdog, found->failure);
    PX_TRY(px_cl_device_open(found->index, &device));
    const pxl_status status = px_probe_device(watchdog, &found->own, device, own);
    if (status == PXL_OK && probe->workload && found->job_failure[0] == '\0') {
        if (sweep_job(probe, limits) != PXL_OK)
            px_line_set(found->job_failure, "%s", pxl_reason());
        px_workload_release_device(probe->workload);
    }
    if (status == PXL_OK && probe->kernel && found->copy_failure[0] == '\0') {
        px_watchdog_tell(watchdog, "timing", "a copy");
        px_watchdog_step(watchdog, found->copy_failure);
        (void)px_cl_copy_bandwidth(device, &found->copy_bytes_per_second);
    }
    px_watchdog_step(watchdog, found->failure);
    px_cl_device_close(device);
    return status;
}

static pxl_status work_on_kernel(PxWatchdog *watchdog) {
    return px_kernel_probe_work(watchdog, &((Probe *)watchdog)->found.users);
}

/* The user's kernel has children of its own, since it may damage them. It goes first, so that a
 * mistake in it is told at once. */
static pxl_status probe_kernel(Probe *probe, PxReport *report, const char **failure) {
    PxKernelProbe *users = &probe->found.users;
    users->request = probe->kernel;
    users->device = probe->found.index;
    users->limits = (PxLauncher){.device = &probe->devices.info[users->device],
                                 .budget_ns = (int64_t)(probe->watchdog.options.budget_s * 0.6e9)};
    users->result.status = px_kernel_probe_run(&probe->watchdog, users, work_on_kernel);
    if (users->result.status != PXL_OK)
        *failure = px_report_text(report, pxl_reason());
    return users->result.status;
}

/* ---- The report ---- */

/* `differing` has a count for each size, or is NULL. */
static pxl_sweep report_sweep(PxReport *report, const PxSweep *sweep, const uint64_t *differing) {
    /* Enough noise hides any gap, and one this wide must not be called a tie. */
    const double widest_tie_ns = 1.25 * px_sweep_best_ns(sweep);
    pxl_sweep result = sweep->result;
    pxl_size_timing *sizes = px_report_array(report, result.size_count, sizeof *sizes);
    for (uint32_t i = 0; sizes && i < result.size_count; i++) {
        const PxSize *size = &sweep->size[i];
        sizes[i] = (pxl_size_timing){{size->asked[0], size->asked[1]},
                                     {size->got[0], size->got[1]},
                                     size->median_ns / 1e3,
                                     px_report_failure(report, size->failure),
                                     .differing_bytes = differing ? differing[i] : 0,
                                     .asked_z = size->asked[2],
                                     .got_z = size->got[2],
                                     .ties_with_best =
                                         size->ties_with_best && size->median_ns < widest_tie_ns};
    }
    result.kernel = px_report_text(report, sweep->kernel);
    result.stage = px_report_failure(report, sweep->stage);
    result.sizes = sizes;
    return result;
}

/* The device's figures are those of the kernel that settles its verdict. */
static void sum_up(const PxDeviceProbe *own, pxl_probed_device *device) {
    const pxl_sweep *memory = &own->sweep[0].result, *compute = &own->sweep[1].result;
    device->verdict = px_device_verdict(own);
    const bool wider = compute->slowest_over_fastest > memory->slowest_over_fastest;
    const pxl_sweep *telling =
        compute->verdict == device->verdict && (wider || memory->verdict != device->verdict)
            ? compute
            : memory;
    memcpy(device->best, telling->best, sizeof device->best);
    device->slowest_over_fastest = telling->slowest_over_fastest;
    device->busy = device->verdict == PXL_VERDICT_INCONCLUSIVE && (memory->busy || compute->busy);
    device->launch_us = own->launch_ns / 1e3;
    if (device->verdict == PXL_VERDICT_NO_EFFECT || memory->cause == PXL_FLAT_SIZE_IGNORED)
        device->cause = memory->cause;
}

static const pxl_kernel_findings *report_kernel(PxReport *report, const PxKernelProbe *users,
                                                const pxl_sweep *sweep) {
    pxl_kernel_findings *findings = px_report_array(report, 1, sizeof *findings);
    const char **arguments =
        (const char **)px_report_array(report, users->arguments.count, sizeof *arguments);
    if (!findings || !arguments)
        return NULL;
    *findings = users->result;
    findings->build_log = px_report_text(report, users->build_log);
    findings->sweep = sweep;
    findings->arguments = arguments;
    findings->argument_count = users->arguments.count;
    findings->arguments_guessed = users->arguments.guessed;
    for (uint32_t i = 0; i < findings->argument_count; i++)
        arguments[i] = px_report_text(report, users->arguments.argument[i].text);
    return findings;
}

static pxl_probed_device report_device(PxReport *report, const Probe *probe) {
    const Findings *found = &probe->found;
    PxLine name, driver;
    px_name_device(&probe->devices.info[found->index], name, driver);
    pxl_probed_device device = {.index = found->index,
                                .name = px_report_text(report, name),
                                .driver = px_report_text(report, driver),
                                .failure = px_report_failure(report, found->failure),
                                .job_failure = px_report_failure(report, found->job_failure)};
    const uint32_t most = PX_PROBE_KERNELS + found->kernel_count;
    pxl_sweep *sweeps = px_report_array(report, most + 1, sizeof *sweeps);
    for (uint32_t i = 0; sweeps && i < most; i++) {
        const PxSweep *sweep =
            i < PX_PROBE_KERNELS ? &found->own.sweep[i] : &found->kernels[i - PX_PROBE_KERNELS];
        if (sweep->result.size_count > 0)
            sweeps[device.sweep_count++] = report_sweep(report, sweep, NULL);
    }
    if (sweeps && probe->kernel) {
        const PxKernelProbe *users = &found->users;
        pxl_sweep *last = users->sweep.result.size_count > 0 ? &sweeps[device.sweep_count++] : NULL;
        if (last)
            *last = report_sweep(report, &users->sweep, users->differing);
        device.kernel = report_kernel(report, users, last);
        device.copy_bytes_per_second = found->copy_bytes_per_second;
    }
    device.sweeps = sweeps;
    sum_up(&found->own, &device);
    return device;
}

static pxl_status probe_and_report(Probe *probe, PxReport *report, pxl_probed_device *device) {
    PxWatchdog *watchdog = &probe->watchdog;
    Findings *found = &probe->found;
    const char *kernel_failure = NULL;
    pxl_status status = probe->kernel ? probe_kernel(probe, report, &kernel_failure) : PXL_OK;
    if (status == PXL_INTERRUPTED)
        return status;
    if (status == PXL_OK) {
        status = px_watchdog_persist(watchdog, probe_device);
        if (status == PXL_INTERRUPTED || status == PXL_ERROR_MEMORY)
            return status;
        const bool in_job = probe->workload && found->own.sweep[1].done && !watchdog->finished;
        if (status != PXL_OK)
            px_line_set(in_job ? found->job_failure : found->failure, "%s", pxl_reason());
        else if (probe->kernel)
            px_explain_flat(&found->own, &found->users.sweep, found->users.result.bytes_moved);
    }
    *device = report_device(report, probe);
    if (kernel_failure)
        device->job_failure = kernel_failure;
    return PXL_OK;
}

static pxl_status probe_devices(Probe *probe, PxReport *report, pxl_probe_report *head) {
    PxWatchdog *watchdog = &probe->watchdog;
    const pxl_status status = px_watchdog_run(watchdog, list_devices);
    if (status == PXL_INTERRUPTED || status == PXL_ERROR_MEMORY)
        return status;
    PX_TRY(px_check_device_number(watchdog, &probe->devices, probe->choice.cl.device));
    const uint32_t first = watchdog->options.one_device ? probe->choice.cl.device : 0;
    head->device_count = watchdog->options.one_device ? 1 : probe->devices.count;
    head->failure = px_report_failure(report, probe->devices.failure);
    pxl_probed_device *devices = px_report_array(report, head->device_count, sizeof *devices);
    head->devices = devices;
    for (uint32_t i = 0; devices && i < head->device_count; i++) {
        memset(&probe->found, 0, sizeof probe->found);
        probe->found.index = first + i;
        PX_TRY(probe_and_report(probe, report, &devices[i]));
    }
    return PXL_OK;
}

static pxl_status make_report(Probe *probe, pxl_probe_report **report) {
    PxReport memory = {0};
    PxLine cpu;
    px_cpu_name(cpu);
    pxl_probe_report head = {.cpu = px_report_text(&memory, cpu),
                             .cores = px_allowed_cores(),
                             .simulated = probe->watchdog.options.clock != NULL};
    const pxl_status status = probe_devices(probe, &memory, &head);
    if (status != PXL_OK) {
        px_arena_free(&memory.arena);
        return status;
    }
    *report = px_report_finish(&memory, &head, sizeof head);
    return *report ? PXL_OK : px_out_of_memory();
}

pxl_status pxl_probe(const char *stages, const pxl_frame *sample,
                     const pxl_pipeline_options *pipeline, const pxl_tune_options *options,
                     pxl_probe_report **report) {
    PX_REQUIRE(report);
    *report = NULL;
    PxWatchdog *watchdog = NULL;
    PX_TRY(px_watchdog_create(options, DEFAULT_BUDGET_S, sizeof(Probe), &watchdog));
    Probe *probe = (Probe *)watchdog;
    PxWorkload workload = {0};
    PxRequest request = px_request_of(stages, sample ? &sample->desc : &(pxl_desc){0}, pipeline);
    PxArena files = {0};
    pxl_status status = px_choice_of_options(&request.options, &probe->choice);
    if (status == PXL_OK && sample)
        status = px_use_store_for(&request.options, stages, &files);
    if (status == PXL_OK && sample) {
        probe->workload = &workload;
        status = px_workload_open(&workload, watchdog, &request, sample);
    }
    if (status == PXL_OK)
        status = make_report(probe, report);
    px_workload_close(&workload);
    px_arena_free(&files);
    px_watchdog_destroy(watchdog);
    return status;
}

pxl_status pxl_probe_kernel(const pxl_kernel *kernel, const pxl_tune_options *options,
                            pxl_probe_report **report) {
    PX_REQUIRE(report);
    *report = NULL;
    PX_REQUIRE(kernel && (kernel->arguments || kernel->argument_count == 0));
    PxWatchdog *watchdog = NULL;
    PX_TRY(px_watchdog_create(options, DEFAULT_BUDGET_S, sizeof(Probe), &watchdog));
    Probe *probe = (Probe *)watchdog;
    PxKernelRequest request;
    watchdog->options.isolate = true;
    probe->kernel = &request;
    probe->choice.cl.device = kernel->cl_device;
    pxl_status status = px_kernel_request_open(&request, kernel);
    if (status == PXL_OK)
        status = make_report(probe, report);
    px_kernel_request_close(&request);
    px_watchdog_destroy(watchdog);
    return status;
}

void pxl_probe_report_free(pxl_probe_report *report) {
    px_report_free(report);
}
