/* pixlane tune */
#include "cli/commands.h"
#include "cli/describe.h"
#include "cli/job.h"
#include "cli/message.h"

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

static void print_report(const pxl_route *route, const pxl_job_part *part) {
    const pxl_tune_report *report = part->tuning;
    print_after("Output ", route->name);
    if (route->shared_count > 0 || (part->outputs & (part->outputs - 1))) {
        (void)fputs(", ", stdout);
        print_part_title(stdout, part);
    }
    if (!report) {
        (void)printf(" is forwarded without %s: nothing to tune\n",
                     route->packet->jpeg ? "decoding" : "stages");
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

static void json_reports(const Arguments *args, const pxl_job *job) {
    Json json = {stdout};
    json_object(&json, NULL);
    json_string(&json, "optimize", args->optimize == OPTIMIZE_CPU ? "cpu" : "time");
    json_array(&json, "outputs");
    pxl_route route;
    for (uint32_t i = 0; pxl_job_route(job, i, &route); i++) {
        json_object(&json, NULL);
        json_string(&json, "output", route.name);
        json_bool(&json, "forwarded", route.forwarded);
        if (route.own.tuning)
            json_report(&json, route.own.tuning);
        json_part(&json, &route.own);
        json_array(&json, "shared");
        for (const pxl_job_part *part = route.shared; part < route.shared + route.shared_count;
             part++) {
            json_object(&json, NULL);
            json_part(&json, part);
            json_report(&json, part->tuning);
            json_close(&json);
        }
        json_close(&json);
        json_close(&json);
    }
    json_close(&json);
    json_close(&json);
}

/* A part that several outputs share is shown with the first of them. */
static void print_reports(const pxl_job *job) {
    pxl_route route;
    for (uint32_t i = 0; pxl_job_route(job, i, &route); i++) {
        for (uint32_t p = 0; p <= route.shared_count; p++) {
            const pxl_job_part *part = p < route.shared_count ? &route.shared[p] : &route.own;
            if ((uint32_t)__builtin_ctz(part->outputs) == i)
                print_report(&route, part);
        }
    }
}

int command_tune(const Arguments *args) {
    Listener listener = {args};
    pxl_job *job = NULL;
    TRY(job_open(&listener, (pxl_job_options){.dry_run = true}, &job));
    const int status = check(pxl_job_tune(job), NULL);
    wipe_progress();
    if (status == EXIT_DONE && args->json)
        json_reports(args, job);
    else if (status == EXIT_DONE && !args->quiet)
        print_reports(job);
    pxl_job_destroy(job);
    return status;
}
