/* What lies behind pxl_pipeline. */
#pragma once

#include "engine/turns.h"
#include "pipeline/tuned.h"

struct pxl_pipeline {
    PxEngine *engine;
    PxTurns *turns; /* NULL unless the CPU and the device share a stream */
    pxl_desc input, output;
    pxl_chosen_by chosen_by;
    bool chose_opencl;
    double timeout_s; /* of the driver */
    PxTuned tuned;
};

/* pxl_pipeline_create, for any span of the stages. */
pxl_status px_pipeline_create(PxRequest request, pxl_pipeline **pipeline);
/* The same, with entries that come before any profile's. */
pxl_status px_pipeline_create_with(PxRequest request, const PxText *unsaved,
                                   pxl_pipeline **pipeline);
