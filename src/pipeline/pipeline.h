/* What lies behind pxl_pipeline. */
#pragma once

#include "engine/engine.h"

struct pxl_pipeline {
    PxEngine *engine;
    pxl_desc input, output;
    pxl_chosen_by chosen_by;
    char evidence[256];
};
