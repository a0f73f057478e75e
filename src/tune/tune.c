/* pxl_tune: the search, the profile's new entry, and the report. */
#include "tune/tune.h"

#include <stdio.h>
#include <string.h>

#include "engine/files.h"
#include "measure/machine.h"
#include "measure/report.h"
#include "tune/profile.h"
#include "tune/search.h"

typedef struct Tuning {
    PxSearch search;
    PxPath path;
    PxEntry entry;
    PxNote note;
    const char *kept_in; /* the file whose entry made tuning needless, or NULL */
    PxUnsaved *unsaved;  /* NULL if a failure to save is an error */
    bool has_device, interrupted;
} Tuning;

static pxl_status find_device(PxWatchdog *watchdog) {
    Tuning *tuning = (Tuning *)watchdog;
    tuning->has_device = px_entry_find_device(&tuning->entry);
    return PXL_OK;
}

/* The driver is asked in a child, so that this process can still fork if there is tuning to do. */
static const char *find_objection(void *context, PxEntry *entry) {
    Tuning *tuning = context;
    PxWatchdog *watchdog = &tuning->search.watchdog;
    if (entry->optimize != watchdog->options.optimize)
        return NULL; /* it will be tuned again, whatever became of its device */
    tuning->entry = *entry;
    tuning->has_device = false;
    if (entry->choice.opencl && !tuning->interrupted)
        tuning->interrupted = px_watchdog_run(watchdog, find_device) == PXL_INTERRUPTED;
    return !entry->choice.opencl || tuning->has_device ? NULL : "its device has gone";
}

static pxl_status look_for_entry(Tuning *tuning, const PxRequest *request) {
    PxLookup found;
    PX_TRY(px_profile_look_up(tuning->path, PX_SYSTEM_PROFILE, request,
                              &(PxEntryJudge){find_objection, tuning}, &found));
    if (found.path && found.entry.optimize == tuning->search.watchdog.options.optimize)
        tuning->kept_in = found.path;
    return tuning->interrupted ? PXL_INTERRUPTED : PXL_OK;
}

static bool was_timed(const PxCandidate *candidate) {
    return candidate->ns > 0 && candidate->failure[0] == '\0';
}

/* Runs without these options follow the entry too, and must be able to see what limited it. */
static void name_fixed_options(const pxl_pipeline_options *options, PxLine names) {
    px_line_set(names, "%s%s%s%s%s", options->backend != PXL_BACKEND_AUTO ? ", back end" : "",
                options->threads ? ", threads" : "", options->strip_rows ? ", strips" : "",
                options->transfer ? ", transfer" : "",
                options->local_size[0] ? ", local size" : "");
}

static void state_evidence(const PxSearch *search, PxLine evidence) {
    const pxl_tune_options *options = &search->watchdog.options;
    uint32_t timed = 0;
    const PxCandidate *other_kind = NULL;
    for (uint32_t i = 0; i < search->candidate_count; i++) {
        const PxCandidate *candidate = &search->candidates[i];
        timed += was_timed(candidate);
        if (was_timed(candidate) && !candidate->choice.together &&
            (search->best->choice.together ||
             candidate->choice.opencl != search->best->choice.opencl) &&
            (!other_kind || px_cost(search, candidate) < px_cost(search, other_kind)))
            other_kind = candidate;
    }
    PxLine standard = "none beat the default", rival = "", fixed;
    name_fixed_options(search->options, fixed);
    if (search->best != search->standard)
        px_line_set(standard, "the default took %.3g", px_cost(search, search->standard) / 1e6);
    if (other_kind)
        px_line_set(rival, ", %s%s at best %.3g", other_kind->choice.opencl ? "OpenCL" : "the CPU",
                    search->best->choice.together ? " alone" : "",
                    px_cost(search, other_kind) / 1e6);
    else if (search->options->backend == PXL_BACKEND_AUTO)
        px_line_set(rival, ", and OpenCL was not timed");
    px_line_set(evidence, "%.3g ms%s a frame%s%s; of %u way%s timed, %s%s%s%s",
                px_cost(search, search->best) / 1e6,
                options->optimize == PXL_OPTIMIZE_CPU ? " of processor time" : "",
                search->best->choice.together ? " in a job's stream, with CPU and OpenCL in turns"
                                              : "",
                options->clock ? " (simulated)" : "", timed, timed == 1 ? "" : "s", standard, rival,
                fixed[0] ? "; fixed by options:" : "", fixed + (fixed[0] != '\0'));
}

/* A job that is about to run needs the result more than the file. */
static pxl_status excuse(Tuning *tuning, pxl_status saving) {
    PxUnsaved *unsaved = tuning->unsaved;
    if (saving != PXL_ERROR_IO || !unsaved)
        return saving;
    (void)snprintf(unsaved->why, sizeof unsaved->why, "%s", pxl_reason());
    tuning->path[0] = '\0';
    return PXL_OK;
}

static pxl_status search_and_save(Tuning *tuning, const PxRequest *request, const pxl_frame *sample,
                                  int64_t start) {
    PxSearch *search = &tuning->search;
    PxEntry *entry = &tuning->entry;
    *entry = (PxEntry){.optimize = search->watchdog.options.optimize};
    PX_TRY(px_profile_key(request, &entry->key));
    if (tuning->path[0] != '\0')
        PX_TRY(excuse(tuning, px_profile_check_writable(tuning->path)));
    PxWorkload workload = {0};
    search->workload = &workload;
    search->options = &request->options;
    pxl_status status = px_workload_open(&workload, &search->watchdog, request, sample);
    if (status == PXL_OK)
        status = px_search(search, start);
    px_workload_close(&workload);
    search->workload = NULL;
    PX_TRY(status);

    entry->choice = search->best->choice;
    if (entry->choice.opencl)
        px_name_device(&search->devices.info[entry->choice.cl.device], entry->device,
                       entry->driver);
    state_evidence(search, entry->evidence);
    if (tuning->path[0] != '\0')
        PX_TRY(excuse(tuning, px_profile_save(tuning->path, entry, tuning->note)));
    if (tuning->unsaved && tuning->unsaved->why[0] != '\0') {
        tuning->unsaved->entry = *entry;
        tuning->unsaved->has_entry = true;
    }
    return PXL_OK;
}

/* ---- The report ---- */

static bool ranks_before(const PxSearch *search, const PxCandidate *a, const PxCandidate *b) {
    if (a == search->best || b == search->best)
        return a == search->best;
    return was_timed(a) && (!was_timed(b) || px_cost(search, a) < px_cost(search, b));
}

static void explain_rejection(const PxSearch *search, const PxCandidate *candidate, PxLine why) {
    const double ratio = px_cost(search, candidate) / px_cost(search, search->best);
    const bool by_cpu = search->watchdog.options.optimize == PXL_OPTIMIZE_CPU;
    const char *when = candidate->race == search->best->race ? "" : " (from another race)";
    if (candidate == search->best || candidate->failure[0] != '\0')
        px_line_set(why, "%s", candidate->failure);
    else if (!was_timed(candidate))
        px_line_set(why, "not timed: the search ended first");
    else if (search->options->backend == PXL_BACKEND_OPENCL && !candidate->choice.opencl)
        px_line_set(why, "not the back end asked for");
    else if (ratio > PX_TIE)
        px_line_set(why, "takes %.2f times %s%s", ratio, by_cpu ? "the processor time" : "as long",
                    when);
    else if (ratio >= 1)
        px_line_set(why, "no gain beyond the noise%s", when);
    else if (candidate->settled && ratio >= 1 / PX_TIE)
        px_line_set(why, "%.1f%% ahead%s, but no sure gain of over 2%%", 100 * (1 - ratio), when);
    else
        px_line_set(why, "%.1f%% ahead%s, but the search ended before that was told from noise",
                    100 * (1 - ratio), when);
}

static void report_candidates(PxReport *report, const PxSearch *search, pxl_tune_report *head) {
    const PxCandidate *ranked[PX_MAX_CANDIDATES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < search->candidate_count; i++) {
        if (search->candidates[i].redundant)
            continue;
        uint32_t place = count++;
        for (; place > 0 && ranks_before(search, &search->candidates[i], ranked[place - 1]);
             place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = &search->candidates[i];
    }
    pxl_candidate *candidates = px_report_array(report, count, sizeof *candidates);
    for (uint32_t i = 0; candidates && i < count; i++) {
        const PxCandidate *candidate = ranked[i];
        const bool device_leads =
            candidate->choice.opencl && candidate->choice.together != PX_TOGETHER_CPU_FIRST;
        PxLine settings, why;
        px_describe_choice(&candidate->choice, settings);
        explain_rejection(search, candidate, why);
        candidates[i] = (pxl_candidate){
            .backend = device_leads ? PXL_BACKEND_OPENCL : candidate->choice.cpu.backend,
            .settings = px_report_text(report, settings),
            .is_default = candidate == search->standard,
            .median_ms = was_timed(candidate) ? candidate->ns / 1e6 : 0,
            .cpu_ms = was_timed(candidate) ? candidate->cpu_ns / 1e6 : 0,
            .rejected = px_report_failure(report, why)};
    }
    head->candidates = candidates;
    head->candidate_count = count;
}

static pxl_status make_report(const Tuning *tuning, int64_t start, pxl_tune_report **made) {
    const PxSearch *search = &tuning->search;
    PxReport report = {0};
    pxl_tune_report head = {
        .job = px_report_text(&report, tuning->entry.key.job),
        .evidence = px_report_text(&report, tuning->entry.evidence),
        .profile = px_report_failure(&report, tuning->kept_in ? tuning->kept_in : tuning->path),
        .simulated = search->watchdog.options.clock != NULL,
        .seconds = (double)(px_watchdog_now(&search->watchdog) - start) / 1e9,
        .note_count = search->note_count + (tuning->note[0] != '\0')};
    report_candidates(&report, search, &head);
    const char **notes = px_report_array(&report, head.note_count, sizeof *notes);
    for (uint32_t i = 0; notes && i < head.note_count; i++)
        notes[i] =
            px_report_text(&report, i < search->note_count ? search->notes[i] : tuning->note);
    head.notes = notes;
    *made = px_report_finish(&report, &head, sizeof head);
    return *made ? PXL_OK : px_out_of_memory();
}

static pxl_status tune(Tuning *tuning, const PxRequest *request, const pxl_frame *sample,
                       pxl_tune_report **report) {
    const int64_t start = px_watchdog_now(&tuning->search.watchdog);
    px_profile_path(request->options.profile, tuning->path);
    if (tuning->search.watchdog.options.if_missing)
        PX_TRY(look_for_entry(tuning, request));
    if (!tuning->kept_in && tuning->path[0] == '\0' && !request->options.profile)
        PX_TRY(excuse(tuning, px_fail(PXL_ERROR_IO,
                                      "there is no place for the profile, as HOME is not set; "
                                      "name a file with --profile or PIXLANE_PROFILE")));
    if (!tuning->kept_in)
        PX_TRY(search_and_save(tuning, request, sample, start));
    return report ? make_report(tuning, start, report) : PXL_OK;
}

pxl_status px_tune(const PxRequest *request, const pxl_frame *sample,
                   const pxl_tune_options *options, PxUnsaved *unsaved, pxl_tune_report **report) {
    PxWatchdog *watchdog = NULL;
    PX_TRY(px_watchdog_create(options, PX_TUNE_BUDGET_S, sizeof(Tuning), &watchdog));
    ((Tuning *)watchdog)->unsaved = unsaved;
    const pxl_status status = tune((Tuning *)watchdog, request, sample, report);
    px_watchdog_destroy(watchdog);
    return status;
}

pxl_status pxl_tune(const char *stages, const pxl_frame *sample,
                    const pxl_pipeline_options *pipeline, const pxl_tune_options *options,
                    pxl_tune_report **report) {
    if (report)
        *report = NULL;
    if (!sample)
        return px_fail(PXL_ERROR_USAGE, "tuning needs a sample frame, or at least its description");
    PxRequest request = px_request_of(stages, &sample->desc, pipeline);
    PxArena files = {0};
    pxl_status status = px_use_store_for(&request.options, stages, &files);
    if (status == PXL_OK)
        status = px_tune(&request, sample, options, NULL, report);
    px_arena_free(&files);
    return status;
}

void pxl_tune_report_free(pxl_tune_report *report) {
    px_report_free(report);
}
