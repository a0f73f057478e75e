#include "job/updates.h"

#include <string.h>

#include "image/desc.h"

void px_updates_init(PxUpdates *updates, const PxSetup *setup, PxStages *current) {
    *updates = (PxUpdates){setup, current, PTHREAD_MUTEX_INITIALIZER};
}

void px_updates_free(PxUpdates *updates) {
    px_stages_free(&updates->waiting);
    pthread_mutex_destroy(&updates->lock);
}

static pxl_status check_output(const PxUpdates *updates, const PxStages *next, uint32_t output) {
    const PxSetup *setup = updates->setup;
    const char *name = setup->outputs[output].options.name;
    pxl_desc before, after;
    if (!px_stages_result(next, setup, output, &updates->latest, &after))
        return px_fail_in(PXL_ERROR_USAGE, name);
    if (setup->outputs[output].keeps_shape &&
        px_stages_result(updates->current, setup, output, &updates->latest, &before) &&
        !px_desc_same_shape(&before, &after))
        return px_fail(PXL_ERROR_USAGE, "%s: its frames must stay %ux%u %s", name, before.width,
                       before.height, pxl_format_get(before.format)->name);
    return PXL_OK;
}

/* These three are called with the lock held. */
static const PxStages *last_stages(const PxUpdates *updates) {
    return updates->is_waiting ? &updates->waiting : updates->current;
}

static pxl_status read_stages(const PxUpdates *updates, const char *first, const char *const *own,
                              PxStages *stages) {
    const PxSetup *setup = updates->setup;
    pxl_job_output outputs[PXL_MAX_OUTPUTS];
    for (uint32_t i = 0; i < setup->output_count; i++) {
        outputs[i] = setup->outputs[i].options;
        outputs[i].stages = own[i];
    }
    return px_stages_read(stages, &setup->options.pipeline, first, outputs, setup->output_count);
}

static pxl_status post(PxUpdates *updates, const char *first, const char *const *own) {
    PxStages next;
    pxl_status status = read_stages(updates, first, own, &next);
    for (uint32_t i = 0; i < updates->setup->output_count && updates->latest.format; i++)
        if (status == PXL_OK && strcmp(next.text[i], last_stages(updates)->text[i]) != 0)
            status = check_output(updates, &next, i);
    px_stages_free(status == PXL_OK ? &updates->waiting : &next);
    if (status == PXL_OK) {
        updates->waiting = next;
        updates->is_waiting = true;
    }
    return status;
}

pxl_status px_updates_post(PxUpdates *updates, uint32_t output, const char *text) {
    if (output >= updates->setup->output_count && output != PXL_FIRST_STAGES)
        return px_fail(PXL_ERROR_USAGE, "the job has no output %u; they count from 0", output);
    pthread_mutex_lock(&updates->lock);
    const PxStages *last = last_stages(updates);
    const char *own[PXL_MAX_OUTPUTS];
    for (uint32_t i = 0; i < PXL_MAX_OUTPUTS; i++)
        own[i] = i == output ? text : last->own[i];
    const pxl_status status = post(updates, output == PXL_FIRST_STAGES ? text : last->first, own);
    pthread_mutex_unlock(&updates->lock);
    return status;
}

bool px_updates_post_all(PxUpdates *updates, const char *first, const pxl_job_output *outputs) {
    const char *own[PXL_MAX_OUTPUTS] = {0};
    for (uint32_t i = 0; i < updates->setup->output_count; i++)
        own[i] = outputs[i].stages;
    pthread_mutex_lock(&updates->lock);
    const PxStages *last = last_stages(updates);
    PxStages again;
    const bool posted = read_stages(updates, last->first, last->own, &again) == PXL_OK &&
                        again.file_stamp == last->file_stamp && post(updates, first, own) == PXL_OK;
    px_stages_free(&again);
    pthread_mutex_unlock(&updates->lock);
    return posted;
}

pxl_desc px_updates_latest(PxUpdates *updates) {
    pthread_mutex_lock(&updates->lock);
    const pxl_desc latest = updates->latest;
    pthread_mutex_unlock(&updates->lock);
    return latest;
}

void px_updates_see_frames(PxUpdates *updates, const pxl_desc *desc) {
    pthread_mutex_lock(&updates->lock);
    updates->latest = *desc;
    pthread_mutex_unlock(&updates->lock);
}

void px_updates_apply(PxUpdates *updates) {
    pthread_mutex_lock(&updates->lock);
    px_stages_free(updates->current);
    *updates->current = updates->waiting;
    updates->waiting = (PxStages){0};
    updates->is_waiting = false;
    pthread_mutex_unlock(&updates->lock);
}
