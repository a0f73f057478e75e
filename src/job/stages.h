/* The stage text of each output, checked. */
#pragma once

#include "job/setup.h"

typedef struct PxStages {
    PxArena arena;
    const char *text[PXL_MAX_OUTPUTS];       /* "" for none */
    PxOutputSet measuring, detecting_motion; /* by what their operations declare */
} PxStages;

/* The stages must be freed afterwards, whether or not this succeeds. */
pxl_status px_stages_read(PxStages *stages, const pxl_job_options *options);
void px_stages_free(PxStages *stages);
