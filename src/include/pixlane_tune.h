/* Measuring the machine: whether OpenCL's local size matters, and how a job runs fastest. */
#ifndef PIXLANE_TUNE_H
#define PIXLANE_TUNE_H

#include "pixlane.h"

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

/* ---- Probing and tuning ---- */

typedef enum pxl_optimize {
    PXL_OPTIMIZE_TIME = 0, /* the shortest time per frame */
    PXL_OPTIMIZE_CPU       /* the least processor time per frame, over all threads */
} pxl_optimize;

typedef struct pxl_tune_options {
    /* Tuning: all of it, default 30. Probing: the timing of each device, default 10. */
    double budget_s;
    pxl_optimize optimize;
    bool one_device;  /* try only the pipeline options' cl_device, not every device */
    bool fast_output; /* the application's output frames come from pxl_fast_frames_alloc */
    /* The sample lies in ordinary memory, not a camera's, so copies of it may take turns: one frame
     * alone would sit in the cache. */
    bool ordinary_input;
    bool if_missing; /* do not tune a job that the profile already has a usable entry for */
    /* Measure in a child process (fork), to survive a driver that crashes, exits or hangs. Drivers
     * do not survive a fork, so this has no effect once the process has loaded one. */
    bool isolate;
    double timeout_s; /* a child that is stuck in one step this long has hung; default 15 */

    void *context; /* for these three, each of which may be NULL */
    /* Told now and then what is going on, on the calling thread. False cancels the work. */
    bool (*progress)(void *context, const char *doing);
    /* Does what the application does with each output frame, and is timed with the job. By default
     * every byte is read once. With `isolate` it runs in the child. */
    pxl_status (*consume)(void *context, const pxl_frame *output);
    /* Nanoseconds, in place of the monotonic clock or the process's processor time: for simulated
     * devices. Reports and profile entries made with it say that they are simulated. */
    int64_t (*clock)(void *context, bool processor_time);
    uint64_t reserved[16];
} pxl_tune_options;

typedef enum pxl_verdict {
    PXL_VERDICT_INCONCLUSIVE = 0,
    PXL_VERDICT_MATTERS,  /* two local sizes were shown to differ by more than 5% */
    PXL_VERDICT_NO_EFFECT /* all were shown to lie within 5% of each other */
} pxl_verdict;

/* "inconclusive", "matters" or "no-effect"; NULL if `verdict` is none. */
const char *pxl_verdict_name(pxl_verdict verdict);

/* The likely reason why local size has no effect. */
typedef enum pxl_flat_cause {
    PXL_FLAT_UNKNOWN = 0,
    PXL_FLAT_MEMORY_BOUND,
    PXL_FLAT_LAUNCH_BOUND,
    PXL_FLAT_SIZE_IGNORED /* the driver ran other sizes than those asked for */
} pxl_flat_cause;

/* Reports own everything that they point to. Their strings are never NULL unless stated. */

typedef struct pxl_size_timing {
    uint32_t asked[2];   /* 0x0 leaves the choice to the driver */
    uint32_t got[2];     /* as the kernel saw it; 0x0 for a job's kernels, which do not tell */
    double median_us;    /* of one launch; 0 if it was not timed */
    const char *failure; /* why it was left out, or NULL */
    uint64_t reserved[4];
} pxl_size_timing;

/* One kernel, timed at many local sizes. */
typedef struct pxl_sweep {
    const char *kernel;
    const char *stage; /* NULL for the probe's own kernels */
    uint32_t global_size[2];
    uint32_t group_limit, preferred_multiple;
    pxl_verdict verdict;
    pxl_flat_cause cause;
    uint32_t best[2]; /* the fastest size that can be asked for */
    double slowest_over_fastest;
    double noise; /* between two runs of the same size in one round, typically: 0.02 is 2% */
    uint32_t rounds;
    bool wall_clock; /* the driver's event times failed the cross-check, and were not used */
    uint32_t size_count;
    const pxl_size_timing *sizes;
    uint64_t reserved[8];
} pxl_sweep;

typedef struct pxl_probed_device {
    uint32_t index;
    const char *name, *driver;
    const char *failure; /* why it cannot be used, or NULL */
    /* From the probe's own kernels. It matters if it does for either. */
    pxl_verdict verdict;
    pxl_flat_cause cause;
    uint32_t best[2];
    double slowest_over_fastest;
    double launch_us;        /* from asking for the smallest launch until it has ended */
    const char *job_failure; /* why the job's kernels could not be swept, or NULL */
    uint32_t sweep_count;    /* memory-bound, compute-bound, then the job's kernels */
    const pxl_sweep *sweeps;
    uint64_t reserved[8];
} pxl_probed_device;

typedef struct pxl_probe_report {
    const char *cpu;
    uint32_t cores;
    bool simulated;
    const char *failure; /* why there is no device, or NULL */
    uint32_t device_count;
    const pxl_probed_device *devices;
    uint64_t reserved[8];
} pxl_probe_report;

/* Sweeps local sizes on each OpenCL device. With a `sample` frame, it also sweeps the kernels of
 * `stages`. Any argument but the last may be NULL. A machine without OpenCL and a device that fails
 * are findings, not errors. */
pxl_status pxl_probe(const char *stages, const pxl_frame *sample,
                     const pxl_pipeline_options *pipeline, const pxl_tune_options *options,
                     pxl_probe_report **report);
/* NULL is accepted. */
void pxl_probe_report_free(pxl_probe_report *report);

/* One way to run a job. */
typedef struct pxl_candidate {
    pxl_backend backend;
    const char *settings; /* for people */
    bool is_default;
    double median_ms, cpu_ms; /* per frame; 0 if it was not timed */
    const char *rejected;     /* why, or NULL for the one chosen */
    uint64_t reserved[8];
} pxl_candidate;

typedef struct pxl_tune_report {
    const char *job;
    const char *evidence; /* what the choice rests on, as plans will quote it */
    const char *profile;  /* the file that has the entry, or NULL if the options name none */
    bool simulated;
    double seconds;
    /* The chosen one, then the others by rank. None if `if_missing` found an entry. */
    uint32_t candidate_count;
    const pxl_candidate *candidates;
    uint32_t note_count;
    const char *const *notes;
    uint64_t reserved[8];
} pxl_tune_report;

/* Times the ways to run `stages` on `sample`, which should lie in the real source's memory, and
 * saves the best in the profile that `pipeline` names ("" for none). A sample without planes stands
 * for noise in ordinary memory. What `pipeline` sets, such as a back end or a thread count, is not
 * varied. The options and `report` may be NULL. Several threads or processes may save to one
 * profile at once, but they disturb each other's timings. */
pxl_status pxl_tune(const char *stages, const pxl_frame *sample,
                    const pxl_pipeline_options *pipeline, const pxl_tune_options *options,
                    pxl_tune_report **report);
/* NULL is accepted. */
void pxl_tune_report_free(pxl_tune_report *report);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
