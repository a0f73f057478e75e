/* Work that may not come back. It keeps its state in memory that is shared with a watching parent,
 * so that after a crash or a hang it can go on in a new child, without whatever was to blame. */
#pragma once

#include <stdatomic.h>

#include "base/status.h"
#include "pixlane.h"

enum { PX_LINE_BYTES = 200 };

typedef char PxLine[PX_LINE_BYTES];

/* Cuts what does not fit. */
void px_line_set(PxLine line, const char *format, ...) PX_PRINTF(2, 3);

/* The first member of the work's state. */
typedef struct PxWatch {
    pxl_tune_options options; /* with the defaults filled in */
    int64_t deadline;         /* a child is stopped at this time; 0 for never */
    size_t bytes;
    bool in_child, cancelled, finished;
    atomic_uint beats;
    char *suspect; /* the PxLine that gets the blame if the child is lost now */
    PxLine doing;
    pxl_status status;
    char reason[PX_REASON_BYTES];
} PxWatch;

/* Zeroed state of `bytes`, which starts with a PxWatch. `options` may be NULL. */
pxl_status px_watch_create(const pxl_tune_options *options, double default_budget_s, size_t bytes,
                           PxWatch **created);
void px_watch_destroy(PxWatch *watch);

int64_t px_watch_now(const PxWatch *watch);
int64_t px_watch_cpu_time(const PxWatch *watch);

/* A sign of life before a step that might not return. `suspect` lies in the state, or is NULL. */
void px_watch_step(PxWatch *watch, PxLine suspect);
void px_watch_tell(PxWatch *watch, const char *doing, const char *what);

/* Runs `work`, in a child if the options ask for it. If the child is lost, the suspect is told why
 * and the result is PXL_ERROR_DEVICE, or PXL_ERROR_TIMEOUT for a hang, or PXL_END at the deadline.
 * Otherwise the result is the work's own. */
pxl_status px_watch_run(PxWatch *watch, pxl_status (*work)(PxWatch *watch));

/* Runs `work` again after each loss that had a suspect, until it ends or too many are lost. */
pxl_status px_watch_persist(PxWatch *watch, pxl_status (*work)(PxWatch *watch));
