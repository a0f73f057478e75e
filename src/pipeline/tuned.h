/* How PXL_BACKEND_AUTO follows the profile. */
#pragma once

#include "engine/engine.h"

typedef struct PxTuned {
    bool followed;
    char evidence[512];
    char note[PX_REASON_BYTES]; /* about something ignored, or "" */
} PxTuned;

/* `choice` arrives as the options ask, and what they set stays. OpenCL is opened only for an entry
 * that chose it, or to tune. */
pxl_status px_follow_profile(const PxRequest *request, PxChoice *choice, PxTuned *tuned);
