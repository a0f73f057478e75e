/* The probe's findings, for people. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/message.h"
#include "cli/probe.h"

enum { BAR_WIDTH = 36 };

static const char *const causes[] = {
    [PXL_FLAT_UNKNOWN] = "the device seems to schedule work-items alike in any group",
    [PXL_FLAT_MEMORY_BOUND] = "the kernel is memory-bound, so it waits for memory at any size",
    [PXL_FLAT_LAUNCH_BOUND] = "the kernel is launch-bound: starting it costs more than its work",
    [PXL_FLAT_SIZE_IGNORED] = "the driver ignores the size asked for"};

static void print_size(const pxl_size_timing *size, double slowest_us) {
    static const char bar[BAR_WIDTH + 1] = "####################################";
    const Extent asked = extent_of(size->asked, size->asked_z);
    const Extent got = extent_of(size->got, size->got_z);
    (void)printf("    %-9s", name_extent(asked).text);
    if (size->failure)
        (void)printf("%13s  %s", "left out:", size->failure);
    else if (size->median_us > 0)
        (void)printf("%10.1f us  %.*s", size->median_us,
                     1 + (int)((BAR_WIDTH - 1) * size->median_us / slowest_us + 0.5), bar);
    else
        (void)printf("%13s  the time ran out", "not timed:");
    if (got.side[0] > 0 && !same_extent(got, asked))
        (void)printf("  ran as %s", name_extent(got).text);
    if (size->differing_bytes > 0)
        (void)printf("  OUTPUT DIFFERS in %" PRIu64 " bytes", size->differing_bytes);
    (void)putchar('\n');
}

/* The fastest comes first. */
static void print_best(const pxl_sweep *sweep) {
    uint32_t ties = 0;
    for (uint32_t i = 0; i < sweep->size_count; i++)
        ties += is_tie(sweep, &sweep->sizes[i]);
    (void)fputs(name_extent(extent_of(sweep->best, sweep->best_z)).text, stdout);
    for (uint32_t i = 0, named = 0; i < sweep->size_count; i++) {
        const pxl_size_timing *size = &sweep->sizes[i];
        if (is_tie(sweep, size))
            (void)printf("%s%s", ++named == ties ? " and " : ", ",
                         size->asked[0] > 0
                             ? name_extent(extent_of(size->asked, size->asked_z)).text
                             : "the driver's choice");
    }
    (void)fputs(ties > 0 ? " tie for best" : " is best", stdout);
}

static void print_verdict(const pxl_sweep *sweep, bool with_best) {
    const double spread = sweep->slowest_over_fastest;
    if (sweep->verdict == PXL_VERDICT_MATTERS)
        (void)printf("local size matters: the slowest takes %.*f times as long as the fastest%s",
                     spread < 2 ? 2 : 1, spread, with_best ? ", and " : "");
    else if (sweep->verdict == PXL_VERDICT_NO_EFFECT)
        (void)printf("local size has no effect: all sizes lie within 5%% of each other");
    else if (spread <= 0)
        (void)printf("inconclusive: no size was timed");
    else if (sweep->busy)
        (void)printf("inconclusive: the machine is busy, and other work disturbs the timings too "
                     "much to tell; stop that work and probe again");
    else
        (void)printf("inconclusive: the timings are too noisy or too few to tell; try an idle "
                     "machine or a larger --budget");
    if (sweep->verdict == PXL_VERDICT_MATTERS && with_best)
        print_best(sweep);
    if (sweep->verdict == PXL_VERDICT_NO_EFFECT || sweep->cause == PXL_FLAT_SIZE_IGNORED)
        (void)printf(". %s: %s", sweep->cause == PXL_FLAT_SIZE_IGNORED ? "Note" : "Likely reason",
                     causes[sweep->cause]);
    if (sweep->verdict == PXL_VERDICT_INCONCLUSIVE && with_best && sweep->best[0] > 0)
        (void)printf(". The fastest was %s",
                     name_extent(extent_of(sweep->best, sweep->best_z)).text);
    (void)puts(".");
}

static void print_table(const pxl_sweep *sweep) {
    (void)fputs("\n  Kernel ", stdout);
    print_text(stdout, sweep->kernel, '?');
    if (sweep->stage)
        (void)printf(" (%s)", sweep->stage);
    (void)printf(": %s work-items, groups of up to %u, preferred multiple %u; %u rounds, "
                 "noise %.1f%%\n",
                 name_extent(extent_of(sweep->global_size, sweep->global_z)).text,
                 sweep->group_limit, sweep->preferred_multiple, sweep->rounds, 100 * sweep->noise);
    double slowest_us = 0;
    for (uint32_t i = 0; i < sweep->size_count; i++)
        if (sweep->sizes[i].median_us > slowest_us)
            slowest_us = sweep->sizes[i].median_us;
    for (uint32_t i = 0; i < sweep->size_count; i++)
        print_size(&sweep->sizes[i], slowest_us);
    if (sweep->wall_clock)
        (void)puts("    Timed by the wall clock, which contradicts the driver's event times.");
}

static void print_users_kernel(const pxl_probed_device *device, const char *simulated) {
    const pxl_kernel_findings *kernel = device->kernel;
    if (!kernel->sweep)
        return;
    print_table(kernel->sweep);
    (void)fputs("    Arguments:", stdout);
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        (void)putchar(' ');
        print_text(stdout, kernel->arguments[i], '?');
    }
    (void)puts(kernel->argument_count == 0 ? " none"
               : kernel->arguments_guessed ? " (guessed; give others with --arg)"
                                           : "");
    if (kernel->status != PXL_OK)
        return;
    print_kernel_advice(device);
    (void)fputs("\n  Verdict for ", stdout);
    print_text(stdout, kernel->sweep->kernel, '?');
    (void)printf("%s: ", simulated);
    if (kernel->size_is_required)
        (void)puts("it has reqd_work_group_size, so no other size can run. Remove that to compare "
                   "sizes.");
    else if (kernel->size_is_forced)
        (void)puts("only groups of one work-item divide the global size and fit the device, so "
                   "there is nothing to compare.");
    else
        print_verdict(kernel->sweep, true);
    print_kernel_warnings(kernel);
}

/* Where there is a job or a user's kernel, only its best size is named at the end: the best for
 * the probe's own kernels may be a poor one for it. */
static void print_findings(Probed probed, uint32_t index, bool verbose) {
    const pxl_probed_device *device = &probed.reports[0]->devices[index];
    const pxl_kernel_findings *kernel = device->kernel;
    const char *simulated = probed.reports[0]->simulated ? ", on simulated timings" : "";
    (void)printf("  The smallest launch takes %.0f us.\n", device->launch_us);
    for (uint32_t i = 0; probed_sweep(probed, index, i); i++) {
        const pxl_sweep *sweep = probed_sweep(probed, index, i);
        if (kernel && (!verbose || sweep == kernel->sweep))
            continue;
        print_table(sweep);
        (void)fputs("    Verdict: ", stdout);
        print_verdict(sweep, true);
    }
    if (probed_job_failure(probed, index))
        (void)printf("\n  The job's kernels were not all swept: %s\n",
                     probed_job_failure(probed, index));
    JobTotal total;
    const bool has_job = total_job(probed, index, &total);
    const pxl_sweep summary = device_summary(device);
    (void)printf("\n  Verdict for device %u%s: ", device->index, simulated);
    print_verdict(&summary, !has_job && !kernel);
    if (has_job) {
        (void)printf("  Verdict for the job%s: ", simulated);
        print_verdict(&total.sweep, true);
    }
}

static void print_device(Probed probed, uint32_t index, bool verbose) {
    const pxl_probed_device *device = &probed.reports[0]->devices[index];
    (void)printf("\nOpenCL device %u: ", device->index);
    print_text(stdout, device->name, '?');
    (void)fputs("\n  Driver: ", stdout);
    print_text(stdout, device->driver, '?');
    (void)putchar('\n');
    if (device->failure)
        (void)printf("  Not usable: %s\n", device->failure);
    else if (!device->kernel || device->kernel->status == PXL_OK)
        print_findings(probed, index, verbose);
    if (device->kernel)
        print_users_kernel(device, probed.reports[0]->simulated ? ", on simulated timings" : "");
}

void print_probed(Probed probed, bool verbose) {
    const pxl_probe_report *report = probed.reports[0];
    (void)printf("CPU: %s, %u core%s; back ends:", report->cpu, report->cores,
                 report->cores == 1 ? "" : "s");
    for (uint32_t backend = PXL_BACKEND_SCALAR; backend < PXL_BACKEND_OPENCL; backend++)
        if (pxl_cpu_supports((pxl_backend)backend))
            (void)printf(" %s", pxl_backend_name((pxl_backend)backend));
    (void)putchar('\n');
    if (report->failure)
        (void)printf("OpenCL: no device: %s\n", report->failure);
    for (uint32_t i = 0; i < report->device_count; i++)
        print_device(probed, i, verbose);
}
