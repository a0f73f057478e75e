/* From the arguments to the library's options and objects. */
#pragma once

#include "cli/events.h"

pxl_pipeline_options pipeline_options_of(const Arguments *args);
pxl_tune_options tune_options_of(const Arguments *args);
pxl_job_output job_output_of(const Arguments *args, const OutputArguments *given);

/* These return an exit status, having said what is wrong. */

typedef struct JobRequest {
    pxl_job_options options; /* they point to the outputs, and into the arguments */
    pxl_job_output outputs[PXL_MAX_OUTPUTS];
} JobRequest;

/* Adds what the arguments say to the request's options. */
int job_request_of(const Arguments *args, JobRequest *request);
/* The input alone, for one packet at a time. */
int open_source(const Arguments *args, pxl_source **source);
/* `options` has what the command adds to the listener's arguments, such as dry_run. The listener is
 * the context of the job's handlers, and must outlive it. */
int job_open(Listener *listener, pxl_job_options options, pxl_job **job);
