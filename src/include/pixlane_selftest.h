#ifndef PIXLANE_SELFTEST_H
#define PIXLANE_SELFTEST_H

#include "pixlane.h"

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

/* ---- Self-test ---- */

typedef struct pxl_selftest_report {
    uint32_t cases, failures;
    uint32_t kernel_count;
    const char *kernels[256]; /* those that were seen to run on the back end; static strings */
    /* Of all the results. One release gives the same on every machine and CPU back end. OpenCL
     * runs fewer cases, since each costs a compilation, and so has a hash of its own. */
    uint64_t hash;
    char device[128];         /* the OpenCL device's name, or "" */
    char first_failure[1024]; /* one line that is enough to repeat the case, or "" */
    uint64_t reserved[16];
} pxl_selftest_report;

/* Runs every stage on `backend` against plain scalar code, which takes seconds. `cl_device` is as
 * in pxl_pipeline_options. PXL_OK means that the test ran; the report says how it went. Frames lie
 * between guard pages, so code that strays outside one ends the process with SIGSEGV. */
pxl_status pxl_selftest(pxl_backend backend, uint32_t cl_device, pxl_selftest_report *report);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
