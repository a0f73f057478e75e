/* SIGINT, SIGTERM and SIGHUP cancel a running job. */
#pragma once

#include "pixlane.h"

/* From now on those signals do not end the process. */
void signals_catch(void);
/* Names the job to cancel, at once if a signal has come. Give NULL before the job is destroyed. */
void signals_cancel(pxl_job *job);
/* Whether one has come. */
bool stop_requested(void);
