/* What lies behind pxl_job: the parts that a frame passes, in that order. */
#pragma once

#include "job/delivery.h"
#include "job/intake.h"
#include "job/process.h"

struct pxl_job {
    PxEvents events;
    PxSetup setup;
    struct PxFileStore *files; /* that the stages name */
    PxStages stages;
    PxUpdates updates;
    PxIntake intake;
    PxPipelines pipelines;
    PxProcessor processor;
    PxDelivery delivery;
    bool is_open; /* the parts after the setup have been initialised */
    bool has_run;
    PxFrame *samples; /* of a dry run: PX_MAX_SAMPLES, the first good one; or NULL */
};

pxl_status px_job_check_options(const pxl_job_options *options);
/* As pxl_job_create, for options that have been checked. With a `borrowed` source it opens none,
 * and must not be run. Nor must it with `unopened` outputs, which are only checked. */
pxl_status px_job_create(const pxl_job_options *options, pxl_source *borrowed, PxOutputSet unopened,
                         pxl_job **job);
