/* New stages on their way from any thread to the job. They take effect at a moment when no frame is
 * in flight, so that no frame is decoded for one chain and processed by another. */
#pragma once

#include "job/stages.h"

typedef struct PxUpdates {
    const PxSetup *setup;
    PxStages *current;    /* other threads read it under the lock */
    pthread_mutex_t lock; /* for the rest */
    _Atomic bool is_waiting;
    PxStages waiting;
    pxl_desc latest; /* the frames that new stages must suit; zero before the first */
} PxUpdates;

void px_updates_init(PxUpdates *updates, const PxSetup *setup, PxStages *current);
void px_updates_free(PxUpdates *updates);

/* As pxl_job_update. */
pxl_status px_updates_post(PxUpdates *updates, uint32_t output, const char *text);
/* The same for all outputs at once. False if it is refused, or if a file that the present stages
 * name has changed, since the job would go on with the contents that it holds. */
bool px_updates_post_all(PxUpdates *updates, const char *first, const pxl_job_output *outputs);
/* The frames that new stages must suit; zero before the first. */
pxl_desc px_updates_latest(PxUpdates *updates);
/* For the thread that reads frames. */
void px_updates_see_frames(PxUpdates *updates, const pxl_desc *desc);
/* Makes the waiting stages the current ones. There must be some, and no frame may be in flight. */
void px_updates_apply(PxUpdates *updates);
