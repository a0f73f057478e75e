/* pixlane probe */
#include "cli/probe.h"

#include "cli/commands.h"
#include "cli/job.h"
#include "cli/message.h"

enum { DEFAULT_BUDGET_S = 10 };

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
    if (args->kernel)
        return probe_kernel(args, &options, &reports[(*count)++]);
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
    int status = probe_job(args, job, reports, &probed.count);
    wipe_progress();
    if (status == EXIT_DONE && args->json)
        json_probed(probed);
    else if (status == EXIT_DONE)
        print_probed(probed, args->verbose);
    if (status == EXIT_DONE && args->kernel)
        status = say_kernel_failures(args, reports[0]);
    for (uint32_t i = 0; i < probed.count; i++)
        pxl_probe_report_free(reports[i]);
    pxl_job_destroy(job);
    return status;
}
