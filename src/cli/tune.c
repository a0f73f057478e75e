/* pixlane tune, and --tune */
#include "cli/tune.h"

#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/json.h"
#include "cli/message.h"

enum { DEFAULT_BUDGET_S = 30 };

static bool show_progress(void *context, const char *doing) {
    (void)context;
    say_progress("%s", doing);
    return !stop_requested();
}

static bool reads_device(const Job *job) {
    struct stat facts;
    return job->inputs.count > 0 && stat(job->inputs.items[0], &facts) == 0 &&
           S_ISCHR(facts.st_mode);
}

pxl_tune_options job_tune_options(const Job *job, double default_s, uint32_t parts) {
    return (pxl_tune_options){
        .budget_s = (job->budget_s > 0 ? job->budget_s : default_s) / (parts > 0 ? parts : 1),
        .optimize = job->optimize == OPTIMIZE_CPU ? PXL_OPTIMIZE_CPU : PXL_OPTIMIZE_TIME,
        .one_device = job->cl_device != 0,
        .fast_output = true,
        .ordinary_input = !reads_device(job),
        .isolate = true,
        .timeout_s = job->driver_timeout_s,
        .progress = show_progress};
}

static pxl_status encode(void *encoder, const pxl_frame *output) {
    pxl_packet packet = {0};
    return pxl_encoder_run(encoder, output, &packet);
}

static int tune_output(const SampleOutput *output, pxl_tune_options options,
                       pxl_tune_report **report) {
    pxl_encoder *encoder = NULL;
    if (output->jpeg_quality > 0) {
        TRY(check(pxl_encoder_create(output->jpeg_quality, &encoder), NULL));
        options.context = encoder;
        options.consume = encode;
    }
    const pxl_status status =
        pxl_tune(output->stages, &output->input, &output->options, &options, report);
    pxl_encoder_destroy(encoder);
    wipe_progress();
    /* A run that is told to stop ends in its own way. */
    return status == PXL_INTERRUPTED && stop_requested() ? EXIT_DONE : check(status, NULL);
}

/* A forwarded JPEG has nothing to tune, and no report. */
static int tune_outputs(const Job *job, const Sample *sample, bool if_missing,
                        pxl_tune_report *reports[MAX_OUTPUTS]) {
    uint32_t parts = 0;
    for (uint32_t i = 0; i < sample->output_count; i++)
        parts += !sample->outputs[i].forwarded;
    pxl_tune_options options = job_tune_options(job, DEFAULT_BUDGET_S, parts);
    options.if_missing = if_missing;
    for (uint32_t i = 0; i < sample->output_count; i++)
        if (!sample->outputs[i].forwarded)
            TRY(tune_output(&sample->outputs[i], options, &reports[i]));
    return EXIT_DONE;
}

int tune_job_if_needed(const Job *job, const Sample *sample) {
    if (job->backend != PXL_BACKEND_AUTO) {
        say_note("--tune does nothing with --backend %s; only auto follows the profile",
                 pxl_backend_name(job->backend));
        return EXIT_DONE;
    }
    pxl_tune_report *reports[MAX_OUTPUTS] = {0};
    const int status = tune_outputs(job, sample, true, reports);
    for (uint32_t i = 0; i < MAX_OUTPUTS; i++) {
        const pxl_tune_report *report = reports[i];
        for (uint32_t note = 0; report && job->verbose && note < report->note_count; note++)
            say_note("%s", report->notes[note]);
        if (report && report->candidate_count > 0)
            say_note("tuned %s: %s, %s; %s", report->job,
                     pxl_backend_name(report->candidates->backend), report->candidates->settings,
                     report->evidence);
        pxl_tune_report_free(reports[i]);
    }
    return status;
}

static void print_candidate(const pxl_candidate *candidate, uint32_t rank, int width) {
    if (candidate->median_ms > 0)
        (void)printf("  %4u %9.3f %9.3f", rank, candidate->median_ms, candidate->cpu_ms);
    else
        (void)printf("  %4s %9s %9s", "-", "-", "-");
    (void)printf("  %-7s %-*s  %s%s\n", pxl_backend_name(candidate->backend), width,
                 candidate->settings, candidate->is_default ? "the default: " : "",
                 candidate->rejected ? candidate->rejected : "chosen");
}

static void print_after(const char *words, const char *text) {
    (void)fputs(words, stdout);
    print_text(stdout, text, '?');
}

static void print_report(const SampleOutput *output, const pxl_tune_report *report) {
    print_after("Output ", output->name);
    if (!report) {
        (void)puts(" is forwarded without decoding: nothing to tune");
        return;
    }
    int width = 0;
    for (uint32_t i = 0; i < report->candidate_count; i++) {
        const int own = snprintf(NULL, 0, "%s", report->candidates[i].settings);
        width = own > width && own <= 48 ? own : width;
    }
    (void)printf(": %s%s\n  rank  ms/frame    CPU ms  way\n", report->job,
                 report->simulated ? " (timings are simulated)" : "");
    for (uint32_t i = 0; i < report->candidate_count; i++)
        print_candidate(&report->candidates[i], i + 1, width);
    for (uint32_t i = 0; i < report->note_count; i++) {
        print_after("  Note: ", report->notes[i]);
        (void)putchar('\n');
    }
    (void)printf("  Chose %s: %s.\n  Tuned in %.1f s",
                 pxl_backend_name(report->candidates->backend), report->evidence, report->seconds);
    if (report->profile)
        print_after(" and saved in ", report->profile);
    (void)putchar('\n');
}

static void json_way(Json *json, const pxl_candidate *candidate) {
    json_string(json, "backend", pxl_backend_name(candidate->backend));
    json_string(json, "settings", candidate->settings);
    if (candidate->median_ms > 0) {
        json_number(json, "median_ms", candidate->median_ms);
        json_number(json, "cpu_ms", candidate->cpu_ms);
    }
}

static void json_report(Json *json, const pxl_tune_report *report) {
    json_string(json, "job", report->job);
    json_way(json, report->candidates);
    json_string(json, "evidence", report->evidence);
    json_string(json, "profile", report->profile);
    json_bool(json, "simulated", report->simulated);
    json_number(json, "seconds", report->seconds);
    json_array(json, "candidates");
    for (uint32_t i = 0; i < report->candidate_count; i++) {
        json_object(json, NULL);
        json_way(json, &report->candidates[i]);
        json_bool(json, "default", report->candidates[i].is_default);
        json_string(json, "rejected", report->candidates[i].rejected);
        json_close(json);
    }
    json_close(json);
    json_array(json, "notes");
    for (uint32_t i = 0; i < report->note_count; i++)
        json_string(json, NULL, report->notes[i]);
    json_close(json);
}

static void json_reports(const Job *job, const Sample *sample, pxl_tune_report *const *reports) {
    Json json = {stdout};
    json_object(&json, NULL);
    json_string(&json, "optimize", job->optimize == OPTIMIZE_CPU ? "cpu" : "time");
    json_array(&json, "outputs");
    for (uint32_t i = 0; i < sample->output_count; i++) {
        json_object(&json, NULL);
        json_string(&json, "output", sample->outputs[i].name);
        json_bool(&json, "forwarded", sample->outputs[i].forwarded);
        if (reports[i])
            json_report(&json, reports[i]);
        json_close(&json);
    }
    json_close(&json);
    json_close(&json);
}

int command_tune(const Job *job) {
    Sample sample;
    pxl_tune_report *reports[MAX_OUTPUTS] = {0};
    int status = sample_open(&sample, job);
    if (status == EXIT_DONE)
        status = tune_outputs(job, &sample, false, reports);
    if (status == EXIT_DONE && job->json)
        json_reports(job, &sample, reports);
    for (uint32_t i = 0; i < sample.output_count; i++) {
        if (status == EXIT_DONE && !job->json && !job->quiet)
            print_report(&sample.outputs[i], reports[i]);
        pxl_tune_report_free(reports[i]);
    }
    sample_close(&sample);
    return status;
}
