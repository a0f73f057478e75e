/* What lies behind pxl_pipeline. */
#pragma once

#include "cpu/cpu.h"
#include "graph/graph.h"

/* One planning of the request. A pipeline has two: the one in use, and room for the next. */
typedef struct PxVersion {
    PxArena arena;
    PxChain chain;
    PxGraph *graph;
    PxCpuPlan *cpu;
} PxVersion;

struct pxl_pipeline {
    pxl_pipeline_options options;
    pxl_desc input, output;
    PxCpuOptions cpu;
    pxl_chosen_by chosen_by;
    PxThreadPool *pool;
    PxMemory memory;
    PxVersion versions[2];
    PxVersion *current;
};
