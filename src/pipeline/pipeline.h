/* What lies behind pxl_pipeline. */
#pragma once

#include "engine/engine.h"
#include "pipeline/tuned.h"

struct pxl_pipeline {
    PxEngine *engine;
    pxl_desc input, output;
    pxl_chosen_by chosen_by;
    bool chose_opencl;
    PxTuned tuned;
};
