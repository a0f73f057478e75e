/* What a job is: its options, its source and its outputs. Every other part of the job reads this,
 * and none changes it. */
#pragma once

#include "base/arena.h"
#include "io/write/claims.h"
#include "job/output.h"

/* A bit for each output, by its index. */
typedef uint32_t PxOutputSet;

static inline bool px_set_has(PxOutputSet set, uint32_t output) {
    return (set >> output & 1) != 0;
}

/* The lowest index in a set that is not empty. */
static inline uint32_t px_set_first(PxOutputSet set) {
    return (uint32_t)__builtin_ctz(set);
}

/* A camera has few buffers, and starves if more than these are held. */
enum { PX_MAX_HELD_LIVE = 6 };
/* A dry run holds this many frames, so that timing does not find one frame always in the cache. */
enum { PX_MAX_SAMPLES = 4 };

typedef struct PxSetup {
    pxl_job_options options; /* a copy; the outputs' options are in `outputs` */
    PxArena strings;
    PxEvents *events;
    pxl_source *source;
    bool borrows_source; /* from a running job, to try out its successor; it is never read */
    bool live, several_inputs;
    uint32_t batch;        /* 1 or more */
    uint32_t most_workers; /* that the options and the cores allow */
    uint32_t turn_workers; /* the same, where the CPU and a device take turns */
    uint32_t output_count;
    PxOutput outputs[PXL_MAX_OUTPUTS];
    PxOutputSet optional; /* none in a dry run, which is there to find faults */
    PxOutputSet live_views;
    bool only_a_view;     /* which is not marked optional, so the job fails if it cannot work */
    PxOutputSet unopened; /* in a successor's trial: only checked, as in a dry run */
    PxClaims claims;
    _Atomic bool cancelled;
    _Atomic bool reloading; /* it is cancelled to make way for another job */
} PxSetup;

static inline PxOutputSet px_all_outputs(const PxSetup *setup) {
    return (1U << setup->output_count) - 1;
}

/* Opens the source and the sinks. The setup, zeroed at first, must be closed afterwards whether or
 * not this succeeds. */
pxl_status px_setup_open(PxSetup *setup, const pxl_job_options *options, PxEvents *events);
/* Abandons the sinks that are still open. Every frame must have been freed. */
void px_setup_close(PxSetup *setup);

/* Refuses an output that could not take a JPEG which was moved in its coefficients. */
pxl_status px_check_lossless(const PxOutput *output);

/* The options of an output's pipeline, with what the output accepts. */
pxl_pipeline_options px_output_options(const PxSetup *setup, uint32_t output);
