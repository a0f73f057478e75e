/* The probe's findings, for people. */
#include <stdio.h>

#include "cli/message.h"
#include "cli/probe.h"

enum { BAR_WIDTH = 36, SIZE_BYTES = 24 };

static const char *const causes[] = {
    [PXL_FLAT_UNKNOWN] = "the device seems to schedule work-items alike in any group",
    [PXL_FLAT_MEMORY_BOUND] = "the kernel is memory-bound, so it waits for memory at any size",
    [PXL_FLAT_LAUNCH_BOUND] = "the kernel is launch-bound: starting it costs more than its work",
    [PXL_FLAT_SIZE_IGNORED] = "the driver ignores the size asked for"};

static const char *name_size(const uint32_t size[2], char text[SIZE_BYTES]) {
    (void)snprintf(text, SIZE_BYTES, "%ux%u", size[0], size[1]);
    return size[0] > 0 ? text : "driver's";
}

static void print_size(const pxl_size_timing *size, double slowest_us) {
    static const char bar[BAR_WIDTH + 1] = "####################################";
    char text[SIZE_BYTES];
    (void)printf("    %-9s", name_size(size->asked, text));
    if (size->failure)
        (void)printf("%13s  %s", "left out:", size->failure);
    else if (size->median_us > 0)
        (void)printf("%10.1f us  %.*s", size->median_us,
                     1 + (int)((BAR_WIDTH - 1) * size->median_us / slowest_us + 0.5), bar);
    else
        (void)printf("%13s  the time ran out", "not timed:");
    if (size->got[0] > 0 && (size->got[0] != size->asked[0] || size->got[1] != size->asked[1]))
        (void)printf("  ran as %s", name_size(size->got, text));
    (void)putchar('\n');
}

static void print_verdict(pxl_verdict verdict, pxl_flat_cause cause, double spread,
                          const uint32_t best[2]) {
    if (verdict == PXL_VERDICT_MATTERS)
        (void)printf("local size matters: the slowest takes %.*f times as long as the fastest, and "
                     "%ux%u is best",
                     spread < 2 ? 2 : 1, spread, best[0], best[1]);
    else if (verdict == PXL_VERDICT_NO_EFFECT)
        (void)printf("local size has no effect: all sizes lie within 5%% of each other");
    else if (spread <= 0)
        (void)printf("inconclusive: no size was timed");
    else
        (void)printf("inconclusive: the timings are too noisy or too few to tell; try an idle "
                     "machine or a larger --budget");
    if (verdict == PXL_VERDICT_NO_EFFECT || cause == PXL_FLAT_SIZE_IGNORED)
        (void)printf(". %s: %s", cause == PXL_FLAT_SIZE_IGNORED ? "Note" : "Likely reason",
                     causes[cause]);
    (void)puts(".");
}

static void print_sweep(const pxl_sweep *sweep) {
    (void)printf("\n  Kernel %s", sweep->kernel);
    if (sweep->stage)
        (void)printf(" (%s)", sweep->stage);
    (void)printf(": %ux%u work-items, groups of up to %u; %u rounds, noise %.1f%%\n",
                 sweep->global_size[0], sweep->global_size[1], sweep->group_limit, sweep->rounds,
                 100 * sweep->noise);
    double slowest_us = 0;
    for (uint32_t i = 0; i < sweep->size_count; i++)
        if (sweep->sizes[i].median_us > slowest_us)
            slowest_us = sweep->sizes[i].median_us;
    for (uint32_t i = 0; i < sweep->size_count; i++)
        print_size(&sweep->sizes[i], slowest_us);
    if (sweep->wall_clock)
        (void)puts("    Timed by the wall clock, which contradicts the driver's event times.");
    (void)fputs("    Verdict: ", stdout);
    print_verdict(sweep->verdict, sweep->cause, sweep->slowest_over_fastest, sweep->best);
}

static void print_device(Probed probed, uint32_t index) {
    const pxl_probed_device *device = &probed.reports[0]->devices[index];
    (void)printf("\nOpenCL device %u: ", device->index);
    print_text(stdout, device->name, '?');
    (void)fputs("\n  Driver: ", stdout);
    print_text(stdout, device->driver, '?');
    (void)putchar('\n');
    if (device->failure) {
        (void)printf("  Not usable: %s\n", device->failure);
        return;
    }
    (void)printf("  The smallest launch takes %.0f us.\n", device->launch_us);
    for (uint32_t i = 0; probed_sweep(probed, index, i); i++)
        print_sweep(probed_sweep(probed, index, i));
    if (probed_job_failure(probed, index))
        (void)printf("\n  The job's kernels were not all swept: %s\n",
                     probed_job_failure(probed, index));
    (void)printf("\n  Verdict for device %u%s: ", device->index,
                 probed.reports[0]->simulated ? ", on simulated timings" : "");
    print_verdict(device->verdict, device->cause, device->slowest_over_fastest, device->best);
}

void print_probed(Probed probed) {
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
        print_device(probed, i);
}
