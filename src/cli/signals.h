/* SIGINT, SIGTERM and SIGHUP cancel a running job, and other ways in which the process ends. With
 * --job, reload.h keeps SIGHUP from here. */
#pragma once

#include "pixlane.h"

/* From now on it takes a second of those signals to end the process, and SIGUSR1
 * triggers the job. */
void signals_catch(void);
/* Names the job to cancel, at once if a signal has come. Give NULL before the job is destroyed. */
void signals_cancel(pxl_job *job);
/* Whether one has come. */
bool stop_requested(void);

/* From now on the library hears of a crash before it ends the process. */
void signals_note_crashes(void);
/* Keeps the exit handlers of a driver that is loaded by now from running, if it has hung. */
void signals_outlive_driver(void);
