/* pixlane probe */
#include "cli/probe.h"

#include "cli/commands.h"
#include "cli/job.h"
#include "cli/json.h"
#include "cli/message.h"

enum { DEFAULT_BUDGET_S = 10 };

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

static void json_size(Json *json, const char *key, const uint32_t size[2]) {
    if (size[0] > 0)
        json_pair(json, key, size[0], size[1]);
    else
        json_string(json, key, NULL);
}

static void json_verdict(Json *json, pxl_verdict verdict, pxl_flat_cause cause, double spread,
                         const uint32_t best[2]) {
    static const char *const causes[] = {NULL, "memory-bound", "launch-bound", "size-ignored"};
    json_object(json, "local_size");
    json_string(json, "verdict", pxl_verdict_name(verdict));
    json_size(json, "best", best);
    json_number(json, "slowest_over_fastest", spread);
    json_string(json, "reason", causes[cause]);
    json_close(json);
}

static void json_sweep(Json *json, const pxl_sweep *sweep) {
    json_object(json, NULL);
    json_string(json, "kernel", sweep->kernel);
    json_string(json, "stage", sweep->stage);
    json_verdict(json, sweep->verdict, sweep->cause, sweep->slowest_over_fastest, sweep->best);
    json_size(json, "global_size", sweep->global_size);
    json_integer(json, "max_group", sweep->group_limit);
    json_integer(json, "preferred_multiple", sweep->preferred_multiple);
    json_integer(json, "rounds", sweep->rounds);
    json_number(json, "noise", sweep->noise);
    json_string(json, "timer", sweep->wall_clock ? "wall-clock" : "events");
    json_array(json, "sizes");
    for (const pxl_size_timing *size = sweep->sizes; size < sweep->sizes + sweep->size_count;
         size++) {
        json_object(json, NULL);
        json_size(json, "asked", size->asked);
        json_size(json, "got", size->got);
        if (size->median_us > 0)
            json_number(json, "median_us", size->median_us);
        json_string(json, "failure", size->failure);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static void json_device(Json *json, Probed probed, uint32_t index) {
    const pxl_probed_device *device = &probed.reports[0]->devices[index];
    json_object(json, NULL);
    json_integer(json, "index", device->index);
    json_string(json, "name", device->name);
    json_string(json, "driver", device->driver);
    json_bool(json, "usable", !device->failure);
    json_string(json, "failure", device->failure);
    json_verdict(json, device->verdict, device->cause, device->slowest_over_fastest, device->best);
    json_number(json, "launch_us", device->launch_us);
    json_string(json, "job_failure", probed_job_failure(probed, index));
    json_array(json, "kernels");
    for (uint32_t i = 0; probed_sweep(probed, index, i); i++)
        json_sweep(json, probed_sweep(probed, index, i));
    json_close(json);
    json_close(json);
}

static void json_probed(Probed probed) {
    const pxl_probe_report *report = probed.reports[0];
    Json json = {stdout};
    json_object(&json, NULL);
    json_object(&json, "cpu");
    json_string(&json, "name", report->cpu);
    json_integer(&json, "cores", report->cores);
    json_array(&json, "backends");
    for (uint32_t backend = PXL_BACKEND_SCALAR; backend < PXL_BACKEND_OPENCL; backend++)
        if (pxl_cpu_supports((pxl_backend)backend))
            json_string(&json, NULL, pxl_backend_name((pxl_backend)backend));
    json_close(&json);
    json_close(&json);
    json_bool(&json, "simulated", report->simulated);
    json_string(&json, "opencl_failure", report->failure);
    json_array(&json, "opencl");
    for (uint32_t i = 0; i < report->device_count; i++)
        json_device(&json, probed, i);
    json_close(&json);
    json_close(&json);
}

static bool show_progress(void *context, const char *doing) {
    (void)context;
    say_progress("%s", doing);
    return true;
}

/* The outputs share the budget. `job` may be NULL. */
static pxl_tune_options probe_options(const Arguments *args, pxl_job *job) {
    pxl_job_info info = {0};
    if (job)
        pxl_job_get_info(job, &info);
    pxl_tune_options options = tune_options_of(args);
    options.budget_s =
        (args->budget_s > 0 ? args->budget_s : DEFAULT_BUDGET_S) / args->output_count;
    options.fast_output = true;
    options.ordinary_input = !info.source.live;
    options.progress = show_progress;
    return options;
}

static int probe_job(const Arguments *args, pxl_job *job, pxl_probe_report **reports,
                     uint32_t *count) {
    if (job)
        TRY(check(pxl_job_sample(job), NULL));
    const pxl_tune_options options = probe_options(args, job);
    pxl_route route;
    for (uint32_t i = 0; job && pxl_job_route(job, i, &route); i++)
        if (!route.forwarded)
            TRY(check(
                pxl_probe(route.stages, route.input, route.options, &options, &reports[(*count)++]),
                NULL));
    const pxl_pipeline_options pipeline = pipeline_options_of(args);
    if (*count == 0)
        TRY(check(pxl_probe(NULL, NULL, &pipeline, &options, &reports[(*count)++]), NULL));
    if (args->backend == PXL_BACKEND_OPENCL && reports[0]->failure)
        return fail(EXIT_UNAVAILABLE, "%s", reports[0]->failure);
    return EXIT_DONE;
}

int command_probe(const Arguments *args) {
    Listener listener = {args};
    pxl_job *job = NULL;
    if (args->inputs.count > 0)
        TRY(job_open(&listener, (pxl_job_options){.dry_run = true}, &job));
    pxl_probe_report *reports[PXL_MAX_OUTPUTS] = {0};
    Probed probed = {0, reports};
    const int status = probe_job(args, job, reports, &probed.count);
    wipe_progress();
    if (status == EXIT_DONE && args->json)
        json_probed(probed);
    else if (status == EXIT_DONE)
        print_probed(probed);
    for (uint32_t i = 0; i < probed.count; i++)
        pxl_probe_report_free(reports[i]);
    pxl_job_destroy(job);
    return status;
}
