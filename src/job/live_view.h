/* What a job does differently for a live view. */
#pragma once

#include "job/setup.h"

/* The live views that want no frame now. */
PxOutputSet px_find_unwatched(const PxSetup *setup);

typedef struct PxPlayback {
    bool has_begun;
    int64_t offset_ns; /* from a frame's timestamp to the time when it is due */
} PxPlayback;

/* Nothing would slow a file or a test source whose only outputs are live views. There, this waits
 * until the frame is due. */
void px_play_in_time(PxPlayback *playback, const PxSetup *setup, int64_t timestamp_ns);
