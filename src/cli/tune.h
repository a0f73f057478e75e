/* What `probe`, `tune` and --tune share. */
#pragma once

#include "cli/sample.h"
#include "pixlane.h"

/* For one of `parts` that share the job's budget, which is `default_s` unless given. */
pxl_tune_options job_tune_options(const Job *job, double default_s, uint32_t parts);

/* Tunes the outputs that the profile lacks, and speaks on standard error only. Returns an exit
 * status. Call it before any pipeline is made. */
int tune_job_if_needed(const Job *job, const Sample *sample);
