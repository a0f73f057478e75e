/* With --job, SIGHUP reads the arguments again. A thread waits for it while a job runs. */
#pragma once

#include <pthread.h>

#include "cli/arguments.h"

typedef struct Reloader {
    Arguments original; /* a copy of the caller's, who frees what it points to */
    /* Each of these may be the same as another, or be the original. */
    Arguments *running;  /* what the job was created from */
    Arguments *accepted; /* that, with the stages of later reloads */
    Arguments *spare;    /* what is to run next, or to go back to; or NULL */
    pxl_job *job;
    pthread_t thread;
    _Atomic bool is_watching;
    bool has_ended_job;
} Reloader;

/* From now on SIGHUP waits for the reloader, if there is a job file. Call it before any thread
 * starts. */
void reloader_init(Reloader *reloader, const Arguments *args);
void reloader_free(Reloader *reloader);

/* Before and after the job's run. The first returns an exit status. */
int reloader_watch(Reloader *reloader, pxl_job *job);
void reloader_stop_watching(Reloader *reloader);

/* After a job has ended, or could not be created: whether there is another to run, in `running`.
 * That is the reloaded job, or the one before if the reloaded one never gave a frame. */
bool reloader_next(Reloader *reloader, const pxl_job_info *ended, int status);
