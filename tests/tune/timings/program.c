/* Turns the command line into one that runs on the simulated machine that SIMULATE names. */
#include <stdlib.h>
#include <string.h>

#include "../simulation.h"
#include "tune/tune.h"

static pxl_tune_options simulated(const pxl_tune_options *options) {
    static const struct {
        const char *name;
        Model model;
    } machines[] = {
        {"flat", {.cpu_ns = 20000000, .kernel_ns = 2000000}},
        {"sensitive", {.cpu_ns = 20000000, .kernel_ns = 2000000, .sensitive = true}},
        {"slow-read-back", {.cpu_ns = 20000000, .kernel_ns = 2000000, .read_back_ns = 50000000}},
        {"hanging", {.cpu_ns = 20000000, .fault = HANG, .fault_place = AT_EVERY_LAUNCH}}};
    const char *name = getenv("SIMULATE");
    for (size_t i = 0; name && i < sizeof machines / sizeof machines[0]; i++) {
        if (strcmp(name, machines[i].name) == 0 && simulate(machines[i].model, true)) {
            pxl_tune_options changed = *options;
            changed.clock = simulated_clock;
            return changed;
        }
    }
    abort();
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(pxl_probe) __real_pxl_probe, __wrap_pxl_probe;
__typeof__(px_tune) __real_px_tune, __wrap_px_tune;

pxl_status __wrap_pxl_probe(const char *stages, const pxl_frame *sample,
                            const pxl_pipeline_options *pipeline, const pxl_tune_options *options,
                            pxl_probe_report **report) {
    const pxl_tune_options changed = simulated(options);
    return __real_pxl_probe(stages, sample, pipeline, &changed, report);
}

pxl_status __wrap_px_tune(const PxRequest *request, const pxl_frame *sample,
                          const pxl_tune_options *options, PxUnsaved *unsaved,
                          pxl_tune_report **report) {
    const pxl_tune_options changed = simulated(options);
    return __real_px_tune(request, sample, &changed, unsaved, report);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
