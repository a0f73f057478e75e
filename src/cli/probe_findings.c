/* What the probe's reports add up to. */
#include <stdio.h>
#include <string.h>

#include "cli/probe.h"

static const double MARGIN = 1.05;

Extent extent_of(const uint32_t first_two[2], uint32_t third) {
    return (Extent){{first_two[0], first_two[1], third}};
}

Extent extent_at(const uint32_t side[3]) {
    return extent_of(side, side[2]);
}

bool same_extent(Extent a, Extent b) {
    return memcmp(a.side, b.side, sizeof a.side) == 0;
}

ExtentName name_extent(Extent extent) {
    ExtentName name = {"driver's"};
    for (size_t axis = 0, used = 0; axis < 3 && extent.side[axis] > 0; axis++)
        used += (size_t)snprintf(name.text + used, sizeof name.text - used, "%s%u",
                                 axis > 0 ? "x" : "", extent.side[axis]);
    return name;
}

const pxl_sweep *probed_sweep(Probed probed, uint32_t device, uint32_t index) {
    for (uint32_t i = 0; i < probed.count && device < probed.reports[i]->device_count; i++) {
        const pxl_probed_device *found = &probed.reports[i]->devices[device];
        for (uint32_t sweep = 0; sweep < found->sweep_count; sweep++)
            if ((i == 0 || found->sweeps[sweep].stage) && index-- == 0)
                return &found->sweeps[sweep];
    }
    return NULL;
}

const char *probed_job_failure(Probed probed, uint32_t device) {
    for (uint32_t i = 0; i < probed.count && device < probed.reports[i]->device_count; i++)
        if (probed.reports[i]->devices[device].job_failure)
            return probed.reports[i]->devices[device].job_failure;
    return NULL;
}

const pxl_size_timing *find_timing(const pxl_sweep *sweep, Extent asked) {
    for (uint32_t i = 0; i < sweep->size_count; i++) {
        const pxl_size_timing *size = &sweep->sizes[i];
        if (size->median_us > 0 && same_extent(extent_of(size->asked, size->asked_z), asked))
            return size;
    }
    return NULL;
}

bool is_tie(const pxl_sweep *sweep, const pxl_size_timing *size) {
    return size->ties_with_best && !same_extent(extent_of(size->asked, size->asked_z),
                                                extent_of(sweep->best, sweep->best_z));
}

pxl_sweep device_summary(const pxl_probed_device *device) {
    pxl_sweep summary = {.verdict = device->verdict,
                         .cause = device->cause,
                         .best = {device->best[0], device->best[1]},
                         .slowest_over_fastest = device->slowest_over_fastest,
                         .busy = device->busy};
    for (uint32_t i = 0; i < device->sweep_count && !summary.sizes; i++) {
        const pxl_sweep *sweep = &device->sweeps[i];
        if (sweep->slowest_over_fastest == device->slowest_over_fastest &&
            same_extent(extent_of(sweep->best, sweep->best_z), extent_of(device->best, 0))) {
            summary.sizes = sweep->sizes;
            summary.size_count = sweep->size_count;
        }
    }
    return summary;
}

/* ---- A job's kernels together ---- */

/* Keeps the sizes that this kernel was timed at too. */
static void add_kernel(JobTotal *total, const pxl_sweep *kernel) {
    pxl_sweep *sweep = &total->sweep;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sweep->size_count; i++) {
        pxl_size_timing size = total->sizes[i];
        const pxl_size_timing *timing = find_timing(kernel, extent_of(size.asked, 0));
        if (!timing)
            continue;
        size.median_us += timing->median_us;
        size.ties_with_best &= timing->ties_with_best;
        total->sizes[kept++] = size;
    }
    sweep->size_count = kept;
    sweep->busy |= kernel->busy;
    if (sweep->verdict == PXL_VERDICT_NO_EFFECT || kernel->verdict == PXL_VERDICT_MATTERS)
        sweep->verdict = kernel->verdict;
    if (sweep->cause == PXL_FLAT_UNKNOWN)
        sweep->cause = kernel->cause;
}

static void find_best(JobTotal *total) {
    pxl_sweep *sweep = &total->sweep;
    pxl_size_timing *const end = total->sizes + sweep->size_count;
    double best = 0, fastest = 0, slowest = 0;
    for (const pxl_size_timing *size = total->sizes; size < end; size++) {
        const double us = size->median_us;
        slowest = us > slowest ? us : slowest;
        fastest = fastest == 0 || us < fastest ? us : fastest;
        if (size->asked[0] > 0 && (best == 0 || us < best)) {
            best = us;
            memcpy(sweep->best, size->asked, sizeof sweep->best);
        }
    }
    for (pxl_size_timing *size = total->sizes; size < end; size++)
        size->ties_with_best |= size->median_us < MARGIN * best;
    sweep->slowest_over_fastest = fastest > 0 ? slowest / fastest : 0;
    if (best == 0)
        sweep->verdict = PXL_VERDICT_INCONCLUSIVE;
    sweep->busy &= sweep->verdict == PXL_VERDICT_INCONCLUSIVE;
    if (sweep->verdict != PXL_VERDICT_NO_EFFECT && sweep->cause != PXL_FLAT_SIZE_IGNORED)
        sweep->cause = PXL_FLAT_UNKNOWN;
}

bool total_job(Probed probed, uint32_t device, JobTotal *total) {
    pxl_sweep *sweep = &total->sweep;
    *sweep = (pxl_sweep){.verdict = PXL_VERDICT_NO_EFFECT};
    for (uint32_t i = 0; probed_sweep(probed, device, i); i++) {
        const pxl_sweep *kernel = probed_sweep(probed, device, i);
        if (!kernel->stage)
            continue;
        for (uint32_t j = 0; !sweep->sizes && j < kernel->size_count && j < MAX_JOB_SIZES; j++)
            total->sizes[sweep->size_count++] =
                (pxl_size_timing){.asked = {kernel->sizes[j].asked[0], kernel->sizes[j].asked[1]},
                                  .ties_with_best = true};
        sweep->sizes = total->sizes;
        add_kernel(total, kernel);
    }
    find_best(total);
    return sweep->sizes != NULL;
}
