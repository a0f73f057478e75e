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

/* Called with the lock held. */
static pxl_status make_next(const PxUpdates *updates, uint32_t output, const char *text,
                            PxStages *next) {
    const PxSetup *setup = updates->setup;
    const PxStages *last = updates->is_waiting ? &updates->waiting : updates->current;
    pxl_job_output outputs[PXL_MAX_OUTPUTS];
    for (uint32_t i = 0; i < setup->output_count; i++) {
        outputs[i] = setup->outputs[i].options;
        outputs[i].stages = i == output ? text : last->own[i];
    }
    PX_TRY(px_stages_read(next, &setup->options.pipeline,
                          output == PXL_FIRST_STAGES ? text : last->first, outputs,
                          setup->output_count));
    for (uint32_t i = 0; i < setup->output_count && updates->latest.format; i++)
        if (strcmp(next->text[i], last->text[i]) != 0)
            PX_TRY(check_output(updates, next, i));
    return PXL_OK;
}

pxl_status px_updates_post(PxUpdates *updates, uint32_t output, const char *text) {
    if (output >= updates->setup->output_count && output != PXL_FIRST_STAGES)
        return px_fail(PXL_ERROR_USAGE, "the job has no output %u; they count from 0", output);
    PxStages next;
    pthread_mutex_lock(&updates->lock);
    const pxl_status status = make_next(updates, output, text, &next);
    px_stages_free(status == PXL_OK ? &updates->waiting : &next);
    if (status == PXL_OK) {
        updates->waiting = next;
        updates->is_waiting = true;
    }
    pthread_mutex_unlock(&updates->lock);
    return status;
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
