/* pixlane selftest: every back end of this machine, or the one that is named. */
#include <inttypes.h>

#include "cli/commands.h"
#include "cli/json.h"
#include "cli/message.h"
#include "pixlane.h"

typedef struct Tally {
    const Arguments *args;
    Json json;
    bool failed;
} Tally;

static bool ran_in_quads(const pxl_selftest_report *report, uint32_t kernel) {
    return report->in_quads[kernel / 64] >> kernel % 64 & 1;
}

static void write_json(Json *json, pxl_backend backend, const pxl_selftest_report *report) {
    char hash[17];
    (void)snprintf(hash, sizeof hash, "%016" PRIx64, report->hash);
    json_object(json, NULL);
    json_string(json, "backend", pxl_backend_name(backend));
    json_string(json, "device", report->device[0] ? report->device : NULL);
    json_integer(json, "cases", report->cases);
    json_integer(json, "failures", report->failures);
    json_string(json, "first_failure", report->failures ? report->first_failure : NULL);
    json_string(json, "hash", hash);
    json_array(json, "kernels");
    for (uint32_t i = 0; i < report->kernel_count; i++)
        json_string(json, NULL, report->kernels[i]);
    json_close(json);
    json_array(json, "in_quads");
    for (uint32_t i = 0; i < report->kernel_count; i++)
        if (ran_in_quads(report, i))
            json_string(json, NULL, report->kernels[i]);
    json_close(json);
    json_close(json);
}

static void write_text(pxl_backend backend, const pxl_selftest_report *report, bool verbose) {
    printf("%-7s %-6s %5u cases  %3u kernels  hash %016" PRIx64 "%s%s\n", pxl_backend_name(backend),
           report->failures ? "FAILED" : "ok", report->cases, report->kernel_count, report->hash,
           report->device[0] ? "  " : "", report->device);
    for (uint32_t i = 0; verbose && i < report->kernel_count; i++)
        printf("        %s%s\n", report->kernels[i],
               ran_in_quads(report, i) ? ", also in quads" : "");
    (void)fflush(stdout);
}

static pxl_status test_backend(Tally *tally, pxl_backend backend, uint32_t device) {
    const Arguments *args = tally->args;
    pxl_selftest_report report;
    say_progress("testing %s%s", pxl_backend_name(backend),
                 backend == PXL_BACKEND_OPENCL ? "; compiling its kernels can take minutes" : "");
    const pxl_status status = pxl_selftest(backend, device, &report);
    wipe_progress();
    if (status != PXL_OK)
        return status;
    if (args->json && tally->json.depth == 0) {
        json_object(&tally->json, NULL);
        json_array(&tally->json, "backends");
    }
    if (args->json)
        write_json(&tally->json, backend, &report);
    else if (!args->quiet)
        write_text(backend, &report, args->verbose);
    if (report.failures)
        say_error("%s failed %u of %u cases, first: %s", pxl_backend_name(backend), report.failures,
                  report.cases, report.first_failure);
    tally->failed |= report.failures > 0;
    return PXL_OK;
}

static int test_devices(Tally *tally) {
    const Arguments *args = tally->args;
    if (args->cl_device)
        return check(test_backend(tally, PXL_BACKEND_OPENCL, args->cl_device - 1), NULL);
    for (uint32_t device = 0;; device++) {
        const pxl_status status = test_backend(tally, PXL_BACKEND_OPENCL, device);
        if (status == PXL_ERROR_UNAVAILABLE && device > 0)
            return EXIT_DONE;
        if (status == PXL_ERROR_UNAVAILABLE && args->backend == PXL_BACKEND_AUTO) {
            say_note("OpenCL was not tested: %s", pxl_reason());
            return EXIT_DONE;
        }
        TRY(check(status, NULL));
    }
}

static int test_chosen(Tally *tally) {
    const pxl_backend asked = tally->args->backend;
    const bool every_cpu = asked == PXL_BACKEND_AUTO || asked == PXL_BACKEND_CPU;
    for (pxl_backend backend = PXL_BACKEND_SCALAR; backend < PXL_BACKEND_OPENCL; backend++)
        if (backend == asked || (every_cpu && pxl_cpu_supports(backend)))
            TRY(check(test_backend(tally, backend, 0), NULL));
    return asked == PXL_BACKEND_AUTO || asked == PXL_BACKEND_OPENCL ? test_devices(tally)
                                                                    : EXIT_DONE;
}

int command_selftest(const Arguments *args) {
    Tally tally = {args, {stdout}};
    int status = test_chosen(&tally);
    if (status == EXIT_DONE && tally.failed)
        status = EXIT_FAILED;
    if (tally.json.depth > 0) {
        json_close(&tally.json);
        json_bool(&tally.json, "passed", status == EXIT_DONE);
        json_close(&tally.json);
    }
    return status;
}
