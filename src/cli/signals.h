/* SIGINT, SIGTERM and SIGHUP cancel a running job. */
#pragma once

#include "pixlane.h"

/* Call it again with NULL before the job is destroyed. Signals then do nothing. */
void signals_cancel(pxl_job *job);
/* Whether one has come. */
bool stop_requested(void);
