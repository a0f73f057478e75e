/* Syncs a finished file on a thread of its own, while the caller writes the next. It is for a
 * camera's stream that has no spool, where each frame is in its file when its write returns. */
#pragma once

#include "io/write/out_file.h"

typedef struct PxSyncer PxSyncer;

/* Takes an open file whose frames are all written. Syncs it and so many folders above its own, and
 * tells the job that `path` is closed; a failure is a note. NULL if no thread could be started. */
PxSyncer *px_syncer_start(const PxOutFile *output, const char *path, uint32_t folders);
/* Waits for it and frees it. It accepts NULL. */
void px_syncer_end(PxSyncer *syncer);
