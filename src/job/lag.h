/* The stages of optional outputs run in turn with the others', so heavy ones could make a job fall
 * behind its camera and lose frames for everyone. While it is behind, they are left out. */
#pragma once

#include "job/frame.h"

/* Zeroed at first. */
typedef struct PxLag {
    int64_t least_age_ns;               /* of any frame when its stages began; 0 before the first */
    int64_t served_ns[PXL_MAX_OUTPUTS]; /* when each output last got a frame */
} PxLag;

/* Call it on each frame just before its stages. A frame that is late is withheld from its
 * `skippable` outputs, though each still gets one a second. */
void px_lag_shed(PxLag *lag, const PxSetup *setup, PxFrame *frame);
