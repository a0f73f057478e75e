/* The stage text of a job, checked. */
#pragma once

#include "job/setup.h"

typedef struct PxStages {
    PxArena arena;
    /* Each is "" for none. */
    const char *first, *own[PXL_MAX_OUTPUTS];
    const char *text[PXL_MAX_OUTPUTS]; /* an output's whole chain: `first`, then its own */
    uint32_t count[PXL_MAX_OUTPUTS];   /* of the stages in that */
    uint32_t black_level;              /* the first that a stage gives for a mosaic, or 0 */
    PxOutputSet detecting_motion;      /* by what their operations declare */
    uint64_t file_stamp; /* a hash of the sizes and times of the files that they name */
} PxStages;

/* Copies the texts, any of which may be NULL, and holds their files in the store of `options`. Of
 * `outputs` it reads the names, stages, `when` and `lossless`. The stages must be freed afterwards,
 * whether or not this succeeds. */
pxl_status px_stages_read(PxStages *stages, const pxl_pipeline_options *options, const char *first,
                          const pxl_job_output *outputs, uint32_t count);
void px_stages_free(PxStages *stages);

/* What an output would get of such an input. False, with a reason, if its stages refuse it. */
bool px_stages_result(const PxStages *stages, const PxSetup *setup, uint32_t output,
                      const pxl_desc *input, pxl_desc *result);
