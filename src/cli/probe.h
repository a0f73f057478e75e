/* The probe's findings, for people and for scripts. */
#pragma once

#include "cli/arguments.h"

/* One report for each output of the job, or one alone. The first speaks for the devices; of the
 * others, only the job's kernels are shown. */
typedef struct Probed {
    uint32_t count;
    pxl_probe_report *const *reports;
} Probed;

/* A local or global size. The numbers past its dimensions are 0; all are for the driver's choice.
 */
typedef struct Extent {
    uint32_t side[3];
} Extent;

/* "16x8", or "driver's". As a call's result, it lasts to the end of the statement. */
typedef struct ExtentName {
    char text[36];
} ExtentName;

enum { MAX_JOB_SIZES = 64 };

/* All the kernels of a job as if they were one. `sweep` points to `sizes`. */
typedef struct JobTotal {
    pxl_sweep sweep;
    pxl_size_timing sizes[MAX_JOB_SIZES];
} JobTotal;

/* ---- probe_findings.c ---- */

Extent extent_of(const uint32_t first_two[2], uint32_t third);
Extent extent_at(const uint32_t side[3]);
bool same_extent(Extent a, Extent b);
ExtentName name_extent(Extent extent);

/* A device's own sweeps, then the job's or the user's. NULL past the last. */
const pxl_sweep *probed_sweep(Probed probed, uint32_t device, uint32_t index);
/* NULL if all of the job's kernels could be swept. */
const char *probed_job_failure(Probed probed, uint32_t device);
/* NULL unless the sweep timed this size. */
const pxl_size_timing *find_timing(const pxl_sweep *sweep, Extent asked);
/* Whether it ties with the sweep's best size and is another. */
bool is_tie(const pxl_sweep *sweep, const pxl_size_timing *size);
/* The device's verdict, with the sizes of the kernel that settled it. */
pxl_sweep device_summary(const pxl_probed_device *device);
/* False if no kernel of a job was swept. */
bool total_job(Probed probed, uint32_t device, JobTotal *total);

/* ---- probe_table.c, probe_advice.c and probe_json.c ---- */

/* Beside a user's kernel, the tables of the probe's own are shown only if `verbose`. */
void print_probed(Probed probed, bool verbose);
/* These two are for a device that has a sweep of the user's kernel. */
void print_kernel_advice(const pxl_probed_device *device);
void print_kernel_warnings(const pxl_kernel_findings *kernel);
void json_probed(Probed probed);

/* ---- probe_kernel.c; each returns an exit status ---- */

/* Refuses the options for a user's kernel where they do not belong. */
int check_kernel_options(const Arguments *args);
int probe_kernel(const Arguments *args, const pxl_tune_options *options, pxl_probe_report **report);
/* With the compiler's logs. It is a failure only if the kernel ran on no device. */
int say_kernel_failures(const Arguments *args, const pxl_probe_report *report);
