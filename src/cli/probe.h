/* The probe's findings, for people and for scripts. */
#pragma once

#include "pixlane.h"

/* One report for each output of the job, or one alone. The first speaks for the devices; of the
 * others, only the job's kernels are shown. */
typedef struct Probed {
    uint32_t count;
    pxl_probe_report *const *reports;
} Probed;

/* A device's own sweeps, then the job's. NULL past the last. */
const pxl_sweep *probed_sweep(Probed probed, uint32_t device, uint32_t index);
/* NULL if all of the job's kernels could be swept. */
const char *probed_job_failure(Probed probed, uint32_t device);

void print_probed(Probed probed);
