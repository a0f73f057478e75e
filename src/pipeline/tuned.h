/* How PXL_BACKEND_AUTO follows the profile. */
#pragma once

#include "tune/profile_record.h"

typedef enum PxTunedNote {
    PX_NOTE_OF_TUNING, /* its result was not saved */
    PX_NOTE_OF_ENTRY,  /* one was ignored, or is followed in part */
    PX_NOTE_OF_DRIVER, /* it crashed, or a crash cannot be recorded */
    PX_TUNED_NOTES
} PxTunedNote;

typedef struct PxTuned {
    bool followed;
    char evidence[512];
    PxNote notes[PX_TUNED_NOTES]; /* each may be "" */
    PxRecord *record;             /* or NULL; the caller closes it, whatever the status */
} PxTuned;

/* `choice` arrives as the options ask, and what they set stays. `unsaved`, which may be NULL, holds
 * entries that come before any file's. OpenCL is opened only for an entry that chose it, or to
 * tune.
 */
pxl_status px_follow_profile(const PxRequest *request, const PxText *unsaved, PxChoice *choice,
                             PxTuned *tuned);
/* Whether the request's entry chose a driver that has crashed or hung. It loads that driver in the
 * way that a pipeline does, so that a crash now is remembered. */
pxl_status px_entry_driver_is_lost(const PxRequest *request, bool *lost);
