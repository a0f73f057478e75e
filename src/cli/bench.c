/* pixlane bench */
#include <inttypes.h>

#include "cli/commands.h"
#include "cli/describe.h"
#include "cli/job.h"
#include "cli/message.h"

static double gigabytes_reached(const pxl_job_timing *timing) {
    return timing->kernel_bytes / (timing->device_ms > 0 ? timing->device_ms : timing->kernels_ms) /
           1e6;
}

static void report_json(const pxl_job *job, const pxl_job_timing *timing, const pxl_plan *plan) {
    Json json = {stdout};
    json_object(&json, NULL);
    json_string(&json, "backend", pxl_backend_name(plan->backend));
    json_integer(&json, "threads", plan->threads);
    json_integer(&json, "frames", (int64_t)timing->frames);
    json_integer(&json, "batch", timing->batch);
    json_number(&json, "median_ms", timing->whole_ms);
    json_number(&json, "decode_ms", timing->decode_ms);
    json_number(&json, "stages_ms", timing->stages_ms);
    json_number(&json, "encode_ms", timing->encode_ms);
    json_number(&json, "read_ms", timing->read_ms);
    json_number(&json, "p99_ms", timing->p99_ms);
    json_number(&json, "min_ms", timing->fastest_ms);
    json_number(&json, "fps", 1000 / timing->whole_ms);
    if (plan->device) {
        json_string(&json, "device", plan->device);
        json_number(&json, "upload_ms", timing->upload_ms);
        json_number(&json, "kernels_ms", timing->kernels_ms);
        json_number(&json, "readback_ms", timing->readback_ms);
        json_number(&json, "phased_ms", timing->phased_ms);
        json_number(&json, "device_ms", timing->device_ms);
        json_number(&json, "bandwidth_gb_s", gigabytes_reached(timing));
        json_number(&json, "copy_bandwidth_gb_s", timing->copy_bandwidth / 1e9);
    }
    pxl_route route;
    pxl_job_route(job, 0, &route);
    json_object(&json, "source");
    json_desc(&json, &route.packet->frame.desc);
    json_close(&json);
    json_close(&json);
}

static void print_phases(const pxl_job *job, const pxl_job_timing *timing) {
    bool decodes = false, encodes = false, reads = false;
    pxl_route route;
    for (uint32_t i = 0; pxl_job_route(job, i, &route); i++) {
        decodes |= route.packet->jpeg != NULL;
        encodes |= route.sink->takes_jpeg && !route.sink->encoder;
        reads |= !route.sink->takes_jpeg && !route.sink->encoder;
    }
    if (decodes)
        (void)printf("decode %.3f ms, ", timing->decode_ms);
    (void)printf("stages %.3f ms", timing->stages_ms);
    if (encodes)
        (void)printf(", encode %.3f ms", timing->encode_ms);
    if (reads)
        (void)printf(", reading the result %.3f ms", timing->read_ms);
    (void)putchar('\n');
}

static void explain_sum(const pxl_job_timing *timing) {
    const double sum = timing->upload_ms + timing->kernels_ms + timing->readback_ms;
    if (sum > 1.1 * timing->stages_ms)
        (void)printf("these add up to %.3f ms, more than the stages take: they come from separate "
                     "runs, which wait after each phase and have the device time its commands\n",
                     sum);
    else if (sum < 0.9 * timing->stages_ms)
        (void)printf("these add up to %.3f ms, less than the stages take: they come from separate "
                     "runs, which took %.3f ms with the work between the phases\n",
                     sum, timing->phased_ms);
}

static void print_device_phases(const pxl_job_timing *timing) {
    (void)printf("upload %.3f ms, kernels %.3f ms, read-back %.3f ms\n", timing->upload_ms,
                 timing->kernels_ms, timing->readback_ms);
    explain_sum(timing);
    (void)printf("the kernels reach %.2f GB/s", gigabytes_reached(timing));
    if (timing->copy_bandwidth > 0)
        (void)printf(", %.0f%% of the device's copy bandwidth of %.2f GB/s",
                     gigabytes_reached(timing) * 1e11 / timing->copy_bandwidth,
                     timing->copy_bandwidth / 1e9);
    (void)putchar('\n');
}

static void report_text(const pxl_job *job, const pxl_job_timing *timing, const pxl_plan *plan) {
    pxl_route route;
    pxl_job_route(job, 0, &route);
    (void)printf("%" PRIu64 " frames of ", timing->frames);
    print_desc(stdout, &route.packet->frame.desc);
    if (plan->device) {
        (void)fputs(", on opencl: ", stdout);
        print_text(stdout, plan->device, '?');
    } else {
        (void)printf(", on %s with %u thread%s", pxl_backend_name(plan->backend), plan->threads,
                     plan->threads == 1 ? "" : "s");
    }
    if (timing->batch > 1)
        (void)printf(", in batches of %u", timing->batch);
    (void)printf("\nmedian %.3f ms a frame (%.1f frames/s), p99 %.3f ms, fastest %.3f ms\n",
                 timing->whole_ms, 1000 / timing->whole_ms, timing->p99_ms, timing->fastest_ms);
    print_phases(job, timing);
    if (plan->device)
        print_device_phases(timing);
}

int command_bench(const Arguments *args) {
    Listener listener = {args, .shows_plans = args->verbose};
    pxl_job *job = NULL;
    TRY(job_open(&listener, (pxl_job_options){.dry_run = true}, &job));
    pxl_job_timing timing;
    const int status = check_planning(args, pxl_job_time(job, &timing));
    wipe_progress();
    if (status == EXIT_DONE) {
        pxl_plan plan;
        pxl_pipeline_plan(timing.pipeline, &plan);
        (args->json ? report_json : report_text)(job, &timing, &plan);
    }
    pxl_job_destroy(job);
    return status;
}
