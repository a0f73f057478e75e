/* Gives the command line a fixed report in place of a probe. With BUSY set, it is inconclusive. */
#include <stdlib.h>

#include "pixlane.h"

#define SIZE(x, y, us, ties) \
    { .asked = {x, y}, .median_us = (us), .ties_with_best = (ties) }

/* The probe's own kernel likes 64x1. Of the job's two, the heavier likes 16x8 and 8x8. */
static const pxl_size_timing own[] = {SIZE(0, 0, 30, false), SIZE(64, 1, 10, true),
                                      SIZE(16, 8, 20, false), SIZE(8, 8, 25, false)};
static const pxl_size_timing light[] = {SIZE(0, 0, 20, false), SIZE(64, 1, 10, true),
                                        SIZE(16, 8, 12, false), SIZE(8, 8, 13, false),
                                        SIZE(32, 1, 11, false)};
static const pxl_size_timing heavy[] = {SIZE(0, 0, 204, false),
                                        SIZE(64, 1, 180, false),
                                        SIZE(16, 8, 100, true),
                                        SIZE(8, 8, 102, true),
                                        {.asked = {32, 1}, .failure = "it was refused"}};

static pxl_sweep sweeps[] = {
    {"memory-bound", .best = {64, 1}, .slowest_over_fastest = 3, .size_count = 4, .sizes = own},
    {"light", "flip", .best = {64, 1}, .slowest_over_fastest = 2, .size_count = 5, .sizes = light},
    {"heavy", "blur", .best = {16, 8}, .slowest_over_fastest = 2, .size_count = 5, .sizes = heavy}};
static pxl_probed_device device = {
    .name = "device", .driver = "1", .best = {64, 1}, .slowest_over_fastest = 3, .sweeps = sweeps};
static pxl_probe_report canned = {.cpu = "CPU", .device_count = 1, .devices = &device};

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(pxl_probe) __wrap_pxl_probe;
__typeof__(pxl_probe_report_free) __wrap_pxl_probe_report_free;

pxl_status __wrap_pxl_probe(const char *stages, const pxl_frame *sample,
                            const pxl_pipeline_options *pipeline, const pxl_tune_options *options,
                            pxl_probe_report **report) {
    (void)stages, (void)pipeline, (void)options;
    device.busy = getenv("BUSY") != NULL;
    device.verdict = device.busy ? PXL_VERDICT_INCONCLUSIVE : PXL_VERDICT_MATTERS;
    device.sweep_count = sample ? 3 : 1;
    for (uint32_t i = 0; i < device.sweep_count; i++) {
        sweeps[i].busy = device.busy;
        sweeps[i].verdict = device.verdict;
    }
    *report = &canned;
    return PXL_OK;
}

void __wrap_pxl_probe_report_free(pxl_probe_report *report) {
    (void)report;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
