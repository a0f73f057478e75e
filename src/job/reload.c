/* Changing a running job, or making way for another, without risking the one that works. */
#include <string.h>

#include "io/path.h"
#include "io/read/inputs.h"
#include "job/job.h"

static pxl_status take_nothing(void *context, const pxl_result *result) {
    (void)context, (void)result;
    return PXL_OK;
}

static bool is_pipe(const char *name) {
    struct stat file;
    return strcmp(name, "-") == 0 || (stat(name, &file) == 0 && S_ISFIFO(file.st_mode));
}

/* A camera is often named by a link in /dev/v4l. */
static bool is_same_file(const char *a, const char *b) {
    struct stat one, other;
    return strcmp(a, b) == 0 || (stat(a, &one) == 0 && stat(b, &other) == 0 &&
                                 one.st_dev == other.st_dev && one.st_ino == other.st_ino);
}

/* Whether opening this output might fail only because the running job has its port or device. */
static bool is_taken(const PxSetup *setup, const char *name) {
    bool taken = false;
    for (uint32_t i = 0; name && i < setup->output_count; i++) {
        const char *other = setup->outputs[i].options.name;
        taken |= (px_is_url(name) && px_is_url(other)) ||
                 (px_looks_like_device(name) && is_same_file(name, other));
    }
    return taken;
}

/* The stages must suit the latest frame, if the new job is to read the same kind. */
static pxl_status check_stages(pxl_job *job, const pxl_job *trial) {
    const pxl_source_options *now = &job->setup.options.source,
                             *then = &trial->setup.options.source;
    const pxl_desc latest = px_updates_latest(&job->updates);
    if (!latest.format || now->width != then->width || now->height != then->height ||
        now->format != then->format || now->mjpeg != then->mjpeg || now->field != then->field ||
        now->no_exif_rotate != then->no_exif_rotate || now->camera.input != then->camera.input ||
        now->camera.standard != then->camera.standard)
        return PXL_OK;
    pxl_desc result;
    for (uint32_t i = 0; i < trial->setup.output_count; i++)
        if (!px_stages_result(&trial->stages, &trial->setup, i, &latest, &result))
            return px_fail_in(PXL_ERROR_USAGE, trial->setup.outputs[i].options.name);
    return PXL_OK;
}

static bool has_fixed_standard_output(const PxSetup *setup) {
    bool has = false;
    for (uint32_t i = 0; i < setup->output_count; i++)
        has |= setup->outputs[i].keeps_shape && setup->outputs[i].info.standard_output;
    return has;
}

/* Creates the new job on trial, without what cannot be opened twice: a live view is checked and
 * does not listen, and a device has a stand-in. */
static pxl_status check_successor(pxl_job *job, pxl_job_options options) {
    const PxSetup *setup = &job->setup;
    pxl_job_output outputs[PXL_MAX_OUTPUTS];
    PxOutputSet unopened = 0;
    for (uint32_t i = 0; i < options.output_count; i++) {
        const pxl_job_output *given = &options.outputs[i];
        const bool taken = is_taken(setup, given->name);
        unopened |= taken ? 1U << i : 0;
        outputs[i] = taken && !px_is_url(given->name)
                         ? (pxl_job_output){given->name, given->stages, .receive = take_nothing}
                         : *given;
    }
    options.outputs = outputs;
    options.event = NULL;
    options.notify = false;
    const char *input = options.inputs[0],
               *running = px_source_inputs(setup->source)->input[0].name;
    const bool same_input = is_same_file(input, running);
    const bool borrows = (same_input && setup->live) || is_pipe(input);
    pxl_job *trial = NULL;
    pxl_status status = px_job_create(&options, borrows ? setup->source : NULL, unopened, &trial);
    if (status == PXL_OK && same_input)
        status = check_stages(job, trial);
    /* Half a frame would be left in the input, or a second header put in the output. */
    if (status == PXL_OK &&
        ((same_input && is_pipe(input)) ||
         (has_fixed_standard_output(setup) && has_fixed_standard_output(&trial->setup))))
        status = px_fail(PXL_ERROR_USAGE,
                         "this change needs a restart, which would break the job's pipe");
    pxl_job_destroy(trial);
    return status;
}

static pxl_status reload(pxl_job *job, const pxl_job_options *options, bool only_stages) {
    PX_TRY(px_job_check_options(options));
    if (only_stages && options->output_count == job->setup.output_count &&
        px_updates_post_all(&job->updates, options->first, options->outputs))
        return PXL_OK;
    PX_TRY(check_successor(job, *options));
    job->setup.reloading = true;
    pxl_job_cancel(job);
    return PXL_OK;
}

pxl_status pxl_job_reload(pxl_job *job, const pxl_job_options *options, bool only_stages) {
    PX_REQUIRE(job);
    if (job->setup.options.dry_run || job->setup.cancelled)
        return px_fail(PXL_ERROR_USAGE, "the job is ending, or does not run");
    px_notify_reloading(&job->events.journal.notifier);
    const pxl_status status = options ? reload(job, options, only_stages) : PXL_OK;
    if (!job->setup.reloading)
        px_notify_reloaded(&job->events.journal.notifier);
    return status;
}
