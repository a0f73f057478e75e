/* pixlane run */
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/job.h"
#include "cli/json.h"
#include "cli/log.h"
#include "cli/message.h"
#include "cli/reload.h"
#include "cli/signals.h"

typedef struct Run {
    Listener listener; /* first, since it is the context of the job's handlers */
    pxl_job *job;
    Reloader reloader;
    Log log;
    double progress_s; /* when to show progress next; 0 before the first frame */
} Run;

static void show_progress(Run *run) {
    struct timespec clock = {0};
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const double now_s = (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;
    if (run->progress_s == 0)
        run->progress_s = now_s + 0.5;
    if (now_s < run->progress_s)
        return;
    run->progress_s = now_s + 0.25;
    pxl_job_info info;
    pxl_job_get_info(run->job, &info);
    const uint64_t asked = run->listener.args->frames, expected = info.source.expected;
    const uint64_t total = asked && (!expected || asked < expected) ? asked : expected;
    char of_total[32] = "";
    if (total >= info.frames)
        (void)snprintf(of_total, sizeof of_total, " of %" PRIu64, total);
    say_progress("frame %" PRIu64 "%s, %" PRIu64 " dropped, %.1f frames/s", info.frames, of_total,
                 info.source.dropped, info.fps);
}

static pxl_status frame_done(void *context, const pxl_packet *input, const pxl_result *results) {
    Run *run = context;
    show_progress(run);
    return run->listener.args->log ? log_frame(&run->log, input, results) : PXL_OK;
}

static bool frames_go_to_standard_output(const pxl_job_info *info) {
    for (size_t i = 0; i < COUNT(info->outputs); i++)
        if (info->outputs[i].standard_output)
            return true;
    return false;
}

static void report_json(const Arguments *args, const pxl_job_info *info) {
    const bool taken = frames_go_to_standard_output(info) ||
                       (args->log && is_standard_output(args->log)) ||
                       (args->events && is_standard_output(args->events));
    Json json = {taken ? stderr : stdout};
    json_object(&json, NULL);
    json_integer(&json, "frames_in", (int64_t)(info->frames + info->source.dropped));
    json_integer(&json, "frames_out", (int64_t)info->frames_out);
    json_integer(&json, "dropped", (int64_t)info->source.dropped);
    json_number(&json, "fps", info->fps);
    json_number(&json, "latency_ms", info->latency_ms);
    json_number(&json, "max_latency_ms", info->max_latency_ms);
    json_array(&json, "outputs");
    for (uint32_t i = 0; i < args->output_count; i++) {
        json_object(&json, NULL);
        json_string(&json, "output", args->outputs[i].path);
        json_integer(&json, "frames", (int64_t)info->outputs[i].frames);
        json_integer(&json, "dropped", (int64_t)info->outputs[i].dropped);
        json_close(&json);
    }
    json_close(&json);
    json_close(&json);
}

static void report_text(const Arguments *args, const pxl_job_info *info) {
    for (uint32_t i = 0; i < args->output_count; i++)
        if (info->outputs[i].dropped > 0)
            say_note("%s: %" PRIu64 " written, %" PRIu64 " dropped", args->outputs[i].path,
                     info->outputs[i].frames, info->outputs[i].dropped);
    const uint64_t in = info->frames + info->source.dropped;
    say_note("%" PRIu64 " frame%s in, %" PRIu64 " out, %" PRIu64
             " dropped, %.1f frames/s, latency %.1f ms (at most %.1f)",
             in, in == 1 ? "" : "s", info->frames_out, info->source.dropped, info->fps,
             info->latency_ms, info->max_latency_ms);
}

/* A job on files that fails ends with its error alone. A camera's counts are worth having anyway.
 */
static void report(const Arguments *args, const pxl_job_info *info, pxl_status status) {
    wipe_progress();
    if (info->frames == 0 || info->end == PXL_JOB_READER_LEFT ||
        (info->end == PXL_JOB_FAILED && !info->source.live))
        return;
    if (args->json && info->end != PXL_JOB_RELOADED)
        report_json(args, info);
    else if (status == PXL_OK || info->source.live)
        report_text(args, info);
}

static int run_job(Run *run, pxl_job_info *info) {
    const Arguments *args = run->listener.args;
    pxl_job_get_info(run->job, info);
    if (frames_go_to_standard_output(info) && isatty(STDOUT_FILENO))
        return fail(EXIT_USAGE, "standard output is a terminal; redirect it, or name a file");
    TRY(reloader_watch(&run->reloader, run->job));
    run->log = (Log){.args = args, .live = info->source.live, .appends = run->log.appends};
    signals_cancel(run->job);
    const pxl_status status = pxl_job_run(run->job);
    reloader_stop_watching(&run->reloader);
    signals_cancel(NULL);
    pxl_job_get_info(run->job, info);
    report(args, info, status);
    const pxl_status closed = log_close(&run->log);
    return exit_status_of(status != PXL_OK ? status : closed);
}

/* `resumes` is for a job that follows a reload. */
static int open_and_run(Run *run, bool resumes, pxl_job_info *info) {
    const Arguments *args = run->reloader.running;
    message_set_quiet(args->quiet);
    run->listener = (Listener){args, .shows_plans = args->verbose};
    run->log.appends = resumes;
    const pxl_job_options options = {
        .hashes = args->log != NULL, .frame_done = frame_done, .notify = true, .resumes = resumes};
    *info = (pxl_job_info){0};
    int status = job_open(&run->listener, options, &run->job);
    if (status == EXIT_DONE)
        status = run_job(run, info);
    pxl_job_destroy(run->job);
    run->job = NULL;
    return status;
}

int command_run(const Arguments *args) {
    TRY(arguments_check_run(args));
    Run run = {0};
    reloader_init(&run.reloader, args);
    signals_catch();
    pxl_job_info info;
    int status = open_and_run(&run, false, &info);
    while (reloader_next(&run.reloader, &info, status))
        status = open_and_run(&run, true, &info);
    reloader_free(&run.reloader);
    return status;
}
