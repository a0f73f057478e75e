/* Every size is launched once and its output compared, and only then are the sizes timed. */
#include "probe/kernel_probe.h"

#include <string.h>

#include "base/maths.h"
#include "measure/sizes.h"
#include "probe/buffers.h"
#include "probe/range.h"

enum { MOST_SIZES = 28, TRIMMED_SIZES = 11, TRIMMED_GROUP = 256 };

/* A kernel that has not yet run at any size is given up sooner. */
enum { PATIENCE = 12, COST_OF_CRASH = 1, COST_OF_EARLY_CRASH = 4, COST_OF_HANG = 6 };

/* What one child holds. */
typedef struct Run {
    PxWatchdog *watchdog;
    PxKernelProbe *probe;
    PxClDevice *device;
    PxClKernelFacts facts;
    PxKernelBuffers buffers;
    const uint32_t *global; /* of the launches */
    bool has_reference;
    bool remembers; /* a launch depends on what the one before it left */
} Run;

/* ---- Building ---- */

static pxl_status open_kernel(Run *run) {
    PxKernelProbe *probe = run->probe;
    const PxKernelRequest *request = probe->request;
    const PxClUserSource source = {request->source, request->build_options, request->name,
                                   probe->build_log, sizeof probe->build_log};
    px_watchdog_tell(run->watchdog, "building", "the kernel");
    px_watchdog_step(run->watchdog, probe->failure);
    PX_TRY(px_cl_device_open(probe->device, &run->device));
    PX_TRY(px_cl_user_create(run->device, &source, &run->facts, &run->buffers.kernel));
    if (run->facts.argument_count > PXL_MAX_KERNEL_ARGUMENTS)
        return px_fail(PXL_ERROR_LIMIT, "the kernel's %u arguments are past the limit of %d",
                       run->facts.argument_count, PXL_MAX_KERNEL_ARGUMENTS);

    PxSignature signature;
    px_read_signature(request->source, run->facts.name, run->facts.argument_count, &signature);
    probe->arguments = request->arguments;
    if (request->arguments.count == 0)
        PX_TRY(px_guess_arguments(&signature, request->global, &probe->arguments));
    PX_TRY(px_check_arguments(&signature, &probe->arguments));
    probe->result.bytes_moved = px_bytes_moved(&signature, &probe->arguments);
    probe->result.local_elements = px_local_elements(&signature, &probe->arguments);
    run->buffers.arguments = &probe->arguments;
    px_watchdog_tell(run->watchdog, "setting", "the kernel's arguments");
    px_watchdog_step(run->watchdog, probe->failure);
    return px_buffers_bind(&run->buffers, &signature, probe->limits.device, run->facts.local_bytes);
}

/* ---- The sizes ---- */

/* No call tells which size a driver picks, so a kernel that writes it down is launched over the
 * same range. */
static pxl_status ask_drivers_choice(const Run *run, uint32_t choice[3]) {
    static const PxClUserSource source = {
        "__kernel void tell_size(__global uint *size) {\n"
        "    if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0) {\n"
        "        size[0] = get_local_size(0);\n"
        "        size[1] = get_local_size(1);\n"
        "        size[2] = get_local_size(2);\n"
        "    }\n"
        "}\n",
        "", "tell_size"};
    static const uint32_t none[3] = {0};
    PxClUserKernel *kernel = NULL;
    PxClKernelFacts facts;
    int64_t ns = 0;
    PX_TRY(px_cl_user_create(run->device, &source, &facts, &kernel));
    pxl_status status = px_cl_user_set_buffer(kernel, 0, sizeof none);
    if (status == PXL_OK)
        status = px_cl_user_write(kernel, 0, none, sizeof none);
    if (status == PXL_OK)
        status = px_cl_user_launch(kernel, run->global, none, 1, &ns);
    if (status == PXL_OK)
        status = px_cl_user_read(kernel, 0, choice, sizeof none);
    px_cl_user_destroy(kernel);
    return status;
}

static void list_drivers_choice(const Run *run, PxSweep *sweep) {
    uint32_t *choice = run->probe->result.drivers_choice, told[3] = {0};
    px_sweep_add_size(sweep, 0, 0);
    if (ask_drivers_choice(run, told) != PXL_OK || told[0] == 0 ||
        px_items_in(told) > run->facts.max_group)
        return;
    for (size_t axis = 0; axis < 3; axis++)
        choice[axis] = run->global[axis] > 0 ? told[axis] : 0;
    px_sweep_list_size(sweep, choice);
}

static pxl_status list_required_size(const Run *run, PxSweep *sweep) {
    const uint32_t *required = run->facts.required;
    uint32_t size[3] = {0};
    for (size_t axis = 0; axis < 3; axis++) {
        const uint32_t global = run->global[axis];
        if (global == 0 ? required[axis] > 1
                        : global % required[axis] != 0 && !run->probe->request->pad)
            return px_fail(PXL_ERROR_USAGE, "the kernel requires groups of %ux%ux%u, %s",
                           required[0], required[1], required[2],
                           global == 0 ? "so the global size needs more dimensions"
                                       : "which do not divide the global size");
        size[axis] = global > 0 ? required[axis] : 0;
    }
    px_sweep_list_size(sweep, size);
    run->probe->result.size_is_required = true;
    return PXL_OK;
}

static PxRange range_of(const Run *run) {
    PxRange range = {.max_group = run->facts.max_group,
                     .group_multiple = run->facts.group_multiple,
                     .pad = run->probe->request->pad};
    memcpy(range.global, run->global, sizeof range.global);
    memcpy(range.max_local, run->facts.max_local, sizeof range.max_local);
    return range;
}

static pxl_status list_sizes(const Run *run, PxSweep *sweep) {
    if (sweep->result.size_count > 0)
        return PXL_OK;
    px_line_set(sweep->kernel, "%s", run->facts.name);
    sweep->result.global_size[0] = run->global[0];
    sweep->result.global_size[1] = run->global[1];
    sweep->result.global_z = run->global[2];
    sweep->result.group_limit = run->facts.max_group;
    sweep->result.preferred_multiple = run->facts.group_multiple;
    if (run->facts.required[0] > 0)
        return list_required_size(run, sweep);
    px_watchdog_tell(run->watchdog, "finding", "the driver's own choice");
    px_watchdog_step(run->watchdog, run->probe->failure);
    list_drivers_choice(run, sweep);
    const PxRange range = range_of(run);
    px_list_range_sizes(sweep, &range, MOST_SIZES);
    return PXL_OK;
}

/* ---- Comparing the output ---- */

static pxl_status launch_and_compare(Run *run, PxSize *size, bool adopt, uint64_t *differing) {
    int64_t ns = 0;
    px_watchdog_step(run->watchdog, size->failure);
    PX_TRY(px_cl_user_launch(run->buffers.kernel, run->global, size->asked, 1, &ns));
    run->probe->checking_ns += ns;
    return px_buffers_compare(&run->buffers, adopt, differing);
}

/* Launches that add to a histogram or to a list must not follow each other unprepared. Neither
 * must those that work in place, whose time may depend on the data. A second launch
 * shows the former, but it could overrun a list, so a kernel with atomics is not put to it. */
static bool remembers(Run *run, PxSize *size) {
    const PxArguments *arguments = &run->probe->arguments;
    for (uint32_t i = 0; i < arguments->count; i++)
        if (run->buffers.buffer[i].written && arguments->argument[i].kind != PX_ARGUMENT_OUT)
            return true;
    if (strstr(run->probe->request->source, "atom"))
        return true;
    uint64_t differing = 0;
    return launch_and_compare(run, size, false, &differing) != PXL_OK || differing > 0;
}

static pxl_status make_reference(Run *run, PxSize *size) {
    uint64_t differing = 0;
    PX_TRY(launch_and_compare(run, size, true, &differing));
    PX_TRY(px_buffers_reset(&run->buffers));
    PX_TRY(launch_and_compare(run, size, false, &differing));
    run->probe->result.output_varies |= differing > 0;
    run->has_reference = true;
    run->remembers = remembers(run, size);
    return PXL_OK;
}

static pxl_status check_size(Run *run, uint32_t index) {
    PxKernelProbe *probe = run->probe;
    PxSize *size = &probe->sweep.size[index];
    px_watchdog_tell(run->watchdog, "comparing the outputs of", probe->sweep.kernel);
    px_watchdog_step(run->watchdog, size->failure);
    PX_TRY(px_buffers_reset(&run->buffers));
    if (!run->has_reference)
        return make_reference(run, size);
    return launch_and_compare(run, size, false, &probe->differing[index]);
}

static bool is_padded(const Run *run, const PxSize *size) {
    for (size_t axis = 0; axis < 3 && size->asked[axis] > 0; axis++)
        if (run->global[axis] % size->asked[axis] != 0)
            return true;
    return false;
}

static void leave_out_unchecked(PxKernelProbe *probe, const char *why) {
    for (uint32_t i = 0; i < probe->sweep.result.size_count; i++)
        if (!probe->checked[i] && probe->sweep.size[i].failure[0] == '\0')
            px_line_set(probe->sweep.size[i].failure, "%s", why);
}

/* The reference is lost with a child, so the next child makes it again. */
static pxl_status check_sizes(Run *run) {
    PxKernelProbe *probe = run->probe;
    const double allowed_ns =
        PX_MAX((double)probe->limits.budget_ns, run->watchdog->options.timeout_s * 1e9);
    for (uint32_t i = 0; i < probe->sweep.result.size_count && !run->watchdog->cancelled; i++) {
        PxSize *size = &probe->sweep.size[i];
        if (size->failure[0] != '\0' || (probe->checked[i] && run->has_reference))
            continue;
        const pxl_status status = check_size(run, i);
        probe->checked[i] = status == PXL_OK;
        if (status != PXL_OK)
            px_line_set(size->failure, "%s%s", is_padded(run, size) ? "padded, " : "",
                        pxl_reason());
        probe->result.faults_at_some_sizes |= status == PXL_ERROR_DATA; /* a small overrun */
        probe->spoilt = status == PXL_ERROR_DEVICE;
        if (probe->spoilt)
            return status;
        if ((double)probe->checking_ns > allowed_ns)
            leave_out_unchecked(probe, "the time ran out");
    }
    for (uint32_t i = 0; i < probe->arguments.count; i++)
        probe->result.writes_output |= run->buffers.buffer[i].written;
    for (uint32_t i = 0; i < probe->sweep.result.size_count; i++)
        probe->result.output_depends_on_size |= probe->differing[i] > 0;
    return PXL_OK;
}

/* ---- Timing ---- */

static pxl_status launch(void *context, const PxSize *size, uint32_t repeats,
                         PxLaunchTimes *times) {
    Run *run = context;
    const uint32_t together = run->remembers ? 1 : repeats;
    for (uint32_t done = 0; done < repeats; done += together) {
        if (run->remembers)
            PX_TRY(px_buffers_rewind(&run->buffers));
        int64_t event_ns = 0;
        const int64_t start = px_watchdog_now(run->watchdog);
        PX_TRY(
            px_cl_user_launch(run->buffers.kernel, run->global, size->asked, together, &event_ns));
        times->wall_ns += px_watchdog_now(run->watchdog) - start;
        times->event_ns += event_ns;
    }
    return PXL_OK;
}

static void time_sizes(Run *run, PxSweep *sweep, int64_t budget_ns) {
    PxLauncher launcher = run->probe->limits;
    launcher.launch = launch;
    launcher.context = run;
    launcher.alone = !run->remembers;
    launcher.budget_ns = budget_ns;
    px_sweep_run(run->watchdog, sweep, &launcher);
}

/* A kernel that does not check its bounds cannot be padded here, but it can run on a little less.
 * That shows what the lack of divisors costs. */
static void time_trimmed(Run *run, int64_t budget_ns) {
    PxSweep *sweep = &run->probe->trimmed;
    run->global = run->probe->result.trimmed_global;
    PxRange range = range_of(run);
    range.max_group = PX_MIN(range.max_group, (uint32_t)TRIMMED_GROUP);
    px_line_set(sweep->kernel, "%s", run->facts.name);
    px_sweep_add_size(sweep, 0, 0);
    px_list_range_sizes(sweep, &range, TRIMMED_SIZES);
    time_sizes(run, sweep, budget_ns);
}

static pxl_status examine(Run *run) {
    PxKernelProbe *probe = run->probe;
    pxl_kernel_findings *result = &probe->result;
    PX_TRY(open_kernel(run));
    PX_TRY(list_sizes(run, &probe->sweep));
    PX_TRY(check_sizes(run));
    if (!run->has_reference)
        return PXL_OK;
    uint32_t trimmed[3];
    const bool awkward =
        !probe->request->pad && !result->size_is_required && px_trim_range(run->global, trimmed);
    if (awkward)
        memcpy(result->trimmed_global, trimmed, sizeof trimmed);
    const bool trim = awkward && !result->output_depends_on_size;
    const int64_t trimmed_ns = trim ? probe->limits.budget_ns / 3 : 0;
    time_sizes(run, &probe->sweep, probe->limits.budget_ns - trimmed_ns);
    if (trim)
        time_trimmed(run, trimmed_ns);
    return PXL_OK;
}

pxl_status px_kernel_probe_work(PxWatchdog *watchdog, PxKernelProbe *probe) {
    Run run = {.watchdog = watchdog, .probe = probe, .global = probe->request->global};
    const pxl_status status = examine(&run);
    /* A process that is about to end has nothing to gain from a driver that may be damaged. */
    if (watchdog->in_child)
        return status;
    px_cl_user_destroy(run.buffers.kernel);
    px_arena_free(&run.buffers.memory);
    px_cl_device_close(run.device);
    return status;
}

/* ---- In the parent ---- */

static bool has_run(const PxKernelProbe *probe) {
    for (uint32_t i = 0; i < probe->sweep.result.size_count; i++)
        if (probe->checked[i] && probe->sweep.size[i].failure[0] == '\0')
            return true;
    return false;
}

static pxl_status conclude(PxKernelProbe *probe) {
    pxl_kernel_findings *result = &probe->result;
    if (!has_run(probe))
        return px_fail(PXL_ERROR_DEVICE, "%s ran at no local size: %s", probe->sweep.kernel,
                       probe->sweep.size[0].failure);
    /* The driver can only choose the same one, so nothing was compared. */
    if (probe->sweep.result.size_count - !result->size_is_required == 1) {
        result->size_is_forced = true;
        probe->sweep.result.verdict = PXL_VERDICT_INCONCLUSIVE;
        probe->sweep.result.busy = false;
    }
    const double ns = px_sweep_best_ns(&probe->sweep);
    const double trimmed_ns = px_sweep_best_ns(&probe->trimmed);
    if (ns > 0)
        probe->sweep.result.bytes_per_second = 1e9 * (double)result->bytes_moved / ns;
    if (ns > 0 && trimmed_ns > 0) {
        const pxl_sweep *trimmed = &probe->trimmed.result;
        memcpy(result->trimmed_best, trimmed->best, sizeof trimmed->best);
        result->trimmed_best[2] = trimmed->best_z;
        result->trimmed_speedup = ns / (double)px_items_in(probe->request->global) /
                                  (trimmed_ns / (double)px_items_in(result->trimmed_global));
    }
    return PXL_OK;
}

pxl_status px_kernel_probe_run(PxWatchdog *watchdog, PxKernelProbe *probe,
                               pxl_status (*work)(PxWatchdog *watchdog)) {
    for (int32_t patience = PATIENCE;;) {
        probe->spoilt = false;
        const pxl_status status = px_watchdog_run(watchdog, work);
        const bool lost =
            !watchdog->finished && (status == PXL_ERROR_DEVICE || status == PXL_ERROR_TIMEOUT);
        if (status == PXL_OK || (lost && probe->sweep.done))
            return conclude(probe);
        if (lost && probe->failure[0] != '\0')
            return px_fail(status, "while %s: %s", watchdog->doing, probe->failure);
        if (status == PXL_INTERRUPTED || (!lost && !probe->spoilt))
            return status;
        if (patience <= 0)
            return px_fail_in(status, "too many launches failed");
        probe->result.faults_at_some_sizes = true;
        patience -= status == PXL_ERROR_TIMEOUT ? COST_OF_HANG
                    : has_run(probe)            ? COST_OF_CRASH
                                                : COST_OF_EARLY_CRASH;
        if (patience <= 0)
            leave_out_unchecked(probe, "not tried, after too many failures");
        if (px_sweep_failure(&probe->sweep))
            return conclude(probe);
    }
}
