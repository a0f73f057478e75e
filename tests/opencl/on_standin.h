/* The stand-in driver, on top of PoCL. Check gives each test a process, and so a fresh driver. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "opencl/standin/standin.h"
#include "pipeline/pipeline.h"
#include "support/support.h"

/* Has the library use it, and a cache in the folder that is returned. Loads nothing. */
Path name_standin(void);
/* Once it is open. */
StandinCounts *standin_controls(void);
/* NULL if there is no driver to put it on. */
const StandinCounts *open_standin(void);
#define NEED_STANDIN(counts)                        \
    const StandinCounts *(counts) = open_standin(); \
    if (!(counts))                                  \
    SKIP_MISSING("PoCL")

static inline void set(const char *name, const char *value) {
    setenv(name, value, 1);
}

extern const pxl_pipeline_options ON_DEVICE, ON_SCALAR;

/* A pipeline as the tuning profile could choose it. `survive` is the manner of auto. */
pxl_status create_chosen(const char *stages, pxl_desc input, pxl_pipeline_options options,
                         PxChoice choice, bool survive, pxl_pipeline **pipeline);
/* As if tuning had chosen the stand-in. It loads no driver, and gives the process's profile. */
const char *save_standin_entry(const char *stages, pxl_desc input, PxChoice choice);

void require_scalar_result(const char *stages, const pxl_frame *input, const pxl_frame *got);
/* Runs a random frame, which must give what scalar code gives for `stages`. */
void require_right_frame(pxl_pipeline *pipeline, const char *stages, uint64_t seed);
pxl_plan plan_of(const pxl_pipeline *pipeline);
pxl_step step_of(const pxl_pipeline *pipeline, uint32_t index);
