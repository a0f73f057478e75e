/* The life of a job. */
#include "job/job.h"

#include <stdlib.h>

#include "engine/files.h"
#include "io/read/inputs.h"
#include "job/no_signal.h"
#include "job/uncopied.h"
#include "job/workers.h"

static pxl_status check_output(const pxl_job_output *output) {
    PX_TRY(px_check_reserved(output, pxl_job_output));
    PX_TRY(px_check_reserved(&output->accept, pxl_accept));
    if (!output->name && !output->receive)
        return px_fail(PXL_ERROR_USAGE, "an output needs a name, or a function to receive frames");
    if (output->when > PXL_WHEN_SIGNAL || output->hold_ns < 0 || output->before_ns < 0)
        return px_fail(PXL_ERROR_USAGE,
                       "an output's option is out of range; zero the struct first");
    if (output->hold_ns > 0 && output->when == PXL_WHEN_ALWAYS)
        return px_fail(PXL_ERROR_USAGE, "--hold needs --when motion or signal before the same -o");
    const bool by_event = output->before_ns > 0 || output->split_events;
    if (by_event && output->when == PXL_WHEN_ALWAYS)
        return px_fail(PXL_ERROR_USAGE, "%s needs --when motion or signal before the same -o",
                       output->split_events ? "--split event" : "--before");
    if (by_event && output->receive)
        return px_fail(PXL_ERROR_USAGE, "before_ns and split_events are for files, not a function");
    return PXL_OK;
}

pxl_status px_job_check_options(const pxl_job_options *options) {
    PX_TRY(px_check_reserved(options, pxl_job_options));
    PX_TRY(px_check_reserved(&options->tuning, pxl_tune_options));
    if (!options->inputs || options->input_count == 0 || !options->inputs[0])
        return px_fail(PXL_ERROR_USAGE, "a job needs an input");
    if (!options->outputs || options->output_count == 0 || options->output_count > PXL_MAX_OUTPUTS)
        return px_fail(PXL_ERROR_USAGE, "a job has from 1 to %d outputs", PXL_MAX_OUTPUTS);
    for (uint32_t i = 0; i < options->output_count; i++)
        PX_TRY(check_output(&options->outputs[i]));
    PxChoice unused;
    return px_choice_of_options(&options->pipeline, &unused);
}

static pxl_status set_up(pxl_job *job, const pxl_job_options *given) {
    pxl_job_options options = *given;
    PX_TRY(px_use_store(&options.pipeline));
    job->files = options.pipeline.file_store;
    PX_TRY(px_stages_read(&job->stages, &options.pipeline, options.first, options.outputs,
                          options.output_count));
    PX_TRY(px_setup_open(&job->setup, &options, &job->events));
    if (options.events_file)
        PX_TRY(pxl_job_check_path(job, options.events_file));
    PX_TRY(px_journal_open(&job->events.journal, &job->setup));
    px_reserve_for_uncopied(&job->setup, &job->stages);
    px_updates_init(&job->updates, &job->setup, &job->stages);
    px_intake_init(&job->intake, &job->setup, &job->updates, job->delivery.queues);
    px_pipelines_init(&job->pipelines, &job->setup, &job->stages);
    job->is_open = true;
    PX_TRY(px_delivery_init(&job->delivery, &job->setup));
    return px_processor_init(&job->processor, &job->pipelines);
}

pxl_status px_job_create(const pxl_job_options *options, pxl_source *borrowed, PxOutputSet unopened,
                         pxl_job **job) {
    pxl_job *made = calloc(1, sizeof *made);
    if (!made)
        return px_out_of_memory();
    made->events = (PxEvents){options->event, options->context};
    made->setup.source = borrowed;
    made->setup.borrows_source = borrowed != NULL;
    made->setup.unopened = unopened;
    pthread_mutex_init(&made->events.lock, NULL);
    const pxl_status status = set_up(made, options);
    if (status == PXL_OK)
        *job = made;
    else
        pxl_job_destroy(made);
    return status;
}

pxl_status pxl_job_create(const pxl_job_options *options, pxl_job **job) {
    PX_REQUIRE(job);
    *job = NULL;
    PX_REQUIRE(options);
    PX_TRY(px_job_check_options(options));
    return px_job_create(options, NULL, 0, job);
}

void pxl_job_destroy(pxl_job *job) {
    if (!job)
        return;
    if (job->is_open) {
        px_frames_free(job->samples, PX_MAX_SAMPLES, &job->setup);
        px_updates_free(&job->updates);
        px_intake_free(&job->intake);
        px_processor_free(&job->processor);
        px_pipelines_free(&job->pipelines);
        px_delivery_free(&job->delivery);
    }
    px_setup_close(&job->setup);
    px_journal_close(&job->events.journal);
    px_stages_free(&job->stages);
    px_store_release(job->files);
    pthread_mutex_destroy(&job->events.lock);
    free(job);
}

pxl_status pxl_job_run(pxl_job *job) {
    PX_REQUIRE(job);
    if (job->has_run || job->setup.options.dry_run)
        return px_fail(PXL_ERROR_USAGE, "a job runs once, and not with dry_run; create another");
    job->has_run = true;
    PX_TRY(px_events_start(&job->events, job->setup.live));
    for (uint32_t i = 0; i < job->setup.output_count; i++)
        px_no_signal_start(job->setup.outputs[i].stand_in);
    px_run_workers(&job->intake, &job->processor, &job->delivery);
    /* If a reloaded job fails at once, its owner may go back to the one before. */
    const bool may_go_back = job->setup.options.resumes && job->delivery.info.frames == 0;
    if (!job->setup.reloading && (job->setup.cancelled || !may_go_back))
        px_notify_stopping(&job->events.journal.notifier);
    const pxl_status status = px_delivery_finish(&job->delivery);
    px_events_stop(&job->events, status, job->setup.reloading, &job->setup.cancelled);
    return status;
}

void pxl_job_cancel(pxl_job *job) {
    if (!job)
        return;
    job->setup.cancelled = true;
    pxl_source_cancel(job->setup.source);
}

void pxl_job_trigger(pxl_job *job) {
    if (job)
        job->processor.trigger.signalled = true;
}

pxl_status pxl_job_update(pxl_job *job, uint32_t output, const char *stages) {
    PX_REQUIRE(job);
    if (job->setup.options.dry_run)
        return px_fail(PXL_ERROR_USAGE, "a job with dry_run keeps its stages; create another");
    return px_updates_post(&job->updates, output, stages);
}

void pxl_job_get_info(pxl_job *job, pxl_job_info *info) {
    if (!job || !info)
        return;
    px_delivery_get_info(&job->delivery, info);
}

pxl_status pxl_job_check_path(const pxl_job *job, const char *path) {
    PX_REQUIRE(job && path);
    const PxInputs *inputs = px_source_inputs(job->setup.source);
    struct stat file;
    const int inherited = px_inherited_descriptor(path);
    if ((inherited >= 0 ? fstat(inherited, &file) : stat(path, &file)) == 0 &&
        px_inputs_find(inputs, &file))
        return px_fail(PXL_ERROR_USAGE,
                       "%s: writing it would overwrite an input; give it another name", path);
    return px_claims_check(&job->setup.claims, path, inputs->input[0].name,
                           job->setup.options.frames);
}
