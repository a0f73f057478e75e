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
typedef struct PxWatchdog {
    pxl_tune_options options; /* with the defaults filled in */
    int64_t deadline;         /* a child is stopped at this time; 0 for never */
    size_t bytes;
    bool in_child, cancelled, finished;
    atomic_uint beats;
    char *suspect; /* the PxLine that gets the blame if the child is lost now */
    PxLine doing;
    pxl_status status;
    char reason[PX_REASON_BYTES];
} PxWatchdog;

/* Zeroed state of `bytes`, which starts with a PxWatchdog. `options` may be NULL. */
pxl_status px_watchdog_create(const pxl_tune_options *options, double default_budget_s,
                              size_t bytes, PxWatchdog **created);
void px_watchdog_destroy(PxWatchdog *watchdog);

int64_t px_watchdog_now(const PxWatchdog *watchdog);
int64_t px_watchdog_cpu_time(const PxWatchdog *watchdog);

/* A sign of life before a step that might not return. `suspect` lies in the state, or is NULL. */
void px_watchdog_step(PxWatchdog *watchdog, PxLine suspect);
void px_watchdog_tell(PxWatchdog *watchdog, const char *doing, const char *what);

/* Runs `work`, in a child if the options ask for it. If the child is lost, the suspect is told why
 * and the result is PXL_ERROR_DEVICE, or PXL_ERROR_TIMEOUT for a hang, or PXL_END at the deadline.
 * Otherwise the result is the work's own. */
pxl_status px_watchdog_run(PxWatchdog *watchdog, pxl_status (*work)(PxWatchdog *watchdog));

/* Runs `work` again after each loss that had a suspect, until it ends or too many are lost. */
pxl_status px_watchdog_persist(PxWatchdog *watchdog, pxl_status (*work)(PxWatchdog *watchdog));
