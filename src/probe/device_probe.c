#include "probe/device_probe.h"

#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "measure/sizes.h"
#include "opencl/bare_kernel.h"
#include "opencl/files.h"

enum {
    PERIOD = 256,        /* of the input */
    TURNS = 32,          /* of probe_compute's loop */
    BYTES_PER_ITEM = 12, /* that probe_memory reads and writes */
    LONG_LAUNCH_NS = 200000
};

/* Multiples of every size that a sweep tries. The first is for the cost of a launch; a slow device
 * stops early in the rest. */
static const uint32_t pictures[][2] = {{16, 1}, {768, 64}, {768, 256}, {1536, 512}, {1536, 1024}};

typedef struct ProbeKernel {
    PxWatchdog *watchdog;
    PxClBareKernel *kernel;
    size_t items;
    uint32_t *words; /* items, then the local size */
    uint32_t expected[PERIOD];
    uint32_t launches; /* since the output was cleared */
} ProbeKernel;

void px_list_devices(PxWatchdog *watchdog, PxDeviceList *list) {
    px_watchdog_tell(watchdog, "looking for", "OpenCL devices");
    px_watchdog_step(watchdog, list->failure);
    uint32_t count = 0;
    pxl_status status = px_cl_device_count(&count);
    count = PX_MIN(count, (uint32_t)PX_MAX_DEVICES);
    for (uint32_t i = 0; status == PXL_OK && i < count; i++)
        status = px_cl_device_info(i, &list->info[i]);
    if (status == PXL_OK)
        list->count = count;
    else
        px_line_set(list->failure, "%s", pxl_reason());
}

pxl_status px_check_device_number(const PxWatchdog *watchdog, const PxDeviceList *list,
                                  uint32_t device) {
    if (!watchdog->options.one_device || device < list->count)
        return PXL_OK;
    if (list->count == 0)
        return px_fail(PXL_ERROR_UNAVAILABLE, "OpenCL device %u cannot be used: %s", device,
                       list->failure);
    return px_fail(PXL_ERROR_UNAVAILABLE, "there is no OpenCL device %u; the last is %u", device,
                   list->count - 1);
}

static void close_kernel(ProbeKernel *kernel) {
    px_cl_bare_destroy(kernel->kernel);
    free(kernel->words);
    *kernel = (ProbeKernel){.watchdog = kernel->watchdog};
}

static pxl_status open_kernel(ProbeKernel *kernel, PxClDevice *device, bool compute,
                              const uint32_t picture[2]) {
    close_kernel(kernel);
    kernel->items = (size_t)picture[0] * picture[1];
    const size_t input_words = PX_MAX(kernel->items, (size_t)PERIOD);
    kernel->words = malloc((input_words + 2) * sizeof(uint32_t));
    if (!kernel->words)
        return px_out_of_memory();
    PxRandom random = {0};
    for (size_t i = 0; i < PERIOD; i++) {
        uint32_t value = kernel->words[i] = px_random_next(&random);
        for (uint32_t turn = 0; compute && turn < TURNS; turn++)
            value = (value ^ (value >> 13)) * 1664525U + 1013904223U;
        kernel->expected[i] = value;
    }
    for (size_t i = PERIOD; i < input_words; i++)
        kernel->words[i] = kernel->words[i - PERIOD];
    const char *name = compute ? "probe_compute" : "probe_memory";
    const PxClBareSetup setup = {.source = px_cl_file(name)->source,
                                 .name = name,
                                 .input = kernel->words,
                                 .input_bytes = input_words * sizeof(uint32_t),
                                 .output_bytes = (kernel->items + 2) * sizeof(uint32_t),
                                 .width = picture[0],
                                 .height = picture[1]};
    return px_cl_bare_create(device, &setup, &kernel->kernel);
}

static pxl_status launch(void *context, const PxSize *size, uint32_t repeats,
                         PxLaunchTimes *times) {
    ProbeKernel *kernel = context;
    if (kernel->launches == 0) {
        memset(kernel->words, 0, (kernel->items + 2) * sizeof(uint32_t));
        PX_TRY(px_cl_bare_write_output(kernel->kernel, kernel->words));
    }
    const uint32_t launches = kernel->launches + repeats;
    kernel->launches = 0;
    const int64_t start = px_watchdog_now(kernel->watchdog);
    PX_TRY(px_cl_bare_launch(kernel->kernel, size->asked, repeats, &times->event_ns));
    times->wall_ns = px_watchdog_now(kernel->watchdog) - start;

    PX_TRY(px_cl_bare_read_output(kernel->kernel, kernel->words));
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < kernel->items; i++)
        wrong |= kernel->words[i] ^ launches * (kernel->expected[i % PERIOD] + i);
    if (wrong != 0)
        return px_fail(PXL_ERROR_DEVICE, "it gave wrong output");
    memcpy(times->got, kernel->words + kernel->items, 2 * sizeof *times->got);
    kernel->launches = launches;
    return PXL_OK;
}

/* The shortest of a few launches at the first size that works; 0 if none does. */
static double time_briefly(ProbeKernel *kernel, PxSweep *sweep) {
    for (PxSize *size = sweep->size; size < sweep->size + sweep->result.size_count; size++) {
        int64_t shortest = INT64_MAX;
        px_watchdog_step(kernel->watchdog, size->failure);
        for (uint32_t i = 0; i < 4 && size->failure[0] == '\0'; i++) {
            PxLaunchTimes times = {0};
            if (launch(kernel, size, 1, &times) != PXL_OK)
                px_line_set(size->failure, "%s", pxl_reason());
            shortest = PX_MIN(shortest, times.wall_ns);
        }
        if (size->failure[0] == '\0')
            return (double)shortest;
    }
    return 0;
}

/* Enlarges the picture until the work outweighs the launch. */
static pxl_status sweep_kernel(ProbeKernel *kernel, PxDeviceProbe *probe, PxClDevice *device,
                               bool compute, PxLauncher launcher) {
    PxSweep *sweep = &probe->sweep[compute];
    pxl_sweep *result = &sweep->result;
    px_line_set(sweep->kernel, "%s", compute ? "compute-bound" : "memory-bound");
    px_watchdog_tell(kernel->watchdog, "building the kernel", sweep->kernel);
    char *const device_failure = kernel->watchdog->suspect;
    for (size_t i = compute; i < PX_COUNT(pictures); i++) {
        px_watchdog_step(kernel->watchdog, device_failure);
        PX_TRY(open_kernel(kernel, device, compute, pictures[i]));
        px_cl_bare_limits(kernel->kernel, &result->group_limit, &result->preferred_multiple);
        px_sweep_plan(sweep, launcher.device);
        memcpy(result->global_size, pictures[i], sizeof result->global_size);
        const double ns = time_briefly(kernel, sweep);
        if (i == 0)
            probe->launch_ns = ns;
        else if (ns <= 0 || ns > PX_MAX(LONG_LAUNCH_NS, 8 * probe->launch_ns))
            break;
    }
    launcher.launch = launch;
    launcher.context = kernel;
    launcher.alone = true;
    px_sweep_run(kernel->watchdog, sweep, &launcher);
    px_watchdog_step(kernel->watchdog, device_failure);
    if (!compute && sweep->fastest_ns > 0)
        probe->bytes_per_ns = (double)kernel->items * BYTES_PER_ITEM / sweep->fastest_ns;
    px_explain_flat(probe, sweep, compute ? 0 : kernel->items * BYTES_PER_ITEM);
    return PXL_OK;
}

pxl_status px_probe_device(PxWatchdog *watchdog, PxDeviceProbe *probe, PxClDevice *device,
                           PxLauncher limits) {
    ProbeKernel kernel = {.watchdog = watchdog};
    PxLauncher first_half = limits;
    first_half.budget_ns /= 2;
    pxl_status status = PXL_OK;
    if (!probe->sweep[0].done)
        status = sweep_kernel(&kernel, probe, device, false, first_half);
    limits.budget_ns -= probe->sweep[0].spent_ns;
    if (status == PXL_OK && !probe->sweep[1].done)
        status = sweep_kernel(&kernel, probe, device, true, limits);
    close_kernel(&kernel);
    for (uint32_t i = 0; status == PXL_OK && i < PX_PROBE_KERNELS; i++)
        if (px_sweep_failure(&probe->sweep[i]))
            return px_fail(PXL_ERROR_DEVICE, "%s", px_sweep_failure(&probe->sweep[i]));
    return status;
}

pxl_verdict px_device_verdict(const PxDeviceProbe *probe) {
    const pxl_verdict memory = probe->sweep[0].result.verdict;
    const pxl_verdict compute = probe->sweep[1].result.verdict;
    if (memory == PXL_VERDICT_MATTERS || compute == PXL_VERDICT_MATTERS)
        return PXL_VERDICT_MATTERS;
    return memory == compute ? memory : PXL_VERDICT_INCONCLUSIVE;
}

void px_explain_flat(const PxDeviceProbe *probe, PxSweep *sweep, uint64_t bytes) {
    pxl_sweep *result = &sweep->result;
    if (probe->sweep[0].result.cause == PXL_FLAT_SIZE_IGNORED)
        result->cause = PXL_FLAT_SIZE_IGNORED;
    if (result->verdict != PXL_VERDICT_NO_EFFECT || result->cause != PXL_FLAT_UNKNOWN)
        return;
    if (sweep->fastest_ns < 2 * probe->launch_ns)
        result->cause = PXL_FLAT_LAUNCH_BOUND;
    else if ((double)bytes / sweep->fastest_ns > probe->bytes_per_ns / 2)
        result->cause = PXL_FLAT_MEMORY_BOUND;
}
