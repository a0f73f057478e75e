/* One random program on a short stream of frames, with what the evaluator expects of each. */
#pragma once

#include "tree.h"

enum { TRIAL_FRAMES = 4, UPDATED_FRAME = 2 };

typedef struct Trial {
    uint64_t seed;
    char *program;
    char stages[2][512];          /* before UPDATED_FRAME, and from it on */
    pxl_pipeline_options options; /* they supply the program and its image */
    pxl_supplied_file files[2];
    pxl_frame image, inputs[TRIAL_FRAMES], expected[TRIAL_FRAMES];
    pxl_format output_format;
    Tree tree;
} Trial;

/* The frames are at least `least_width` wide. */
Trial *trial_new(uint64_t seed, uint32_t operations, uint32_t least_width);
void trial_free(Trial *trial);

/* Fails the test, and prints the program, unless `status` is PXL_OK. */
void trial_require_ok(const Trial *trial, pxl_status status);
/* Runs the frames in batches of two, with an update between those. The pipeline has not run yet.
 * Gives the number of allocations that all this made. */
uint64_t trial_run(const Trial *trial, pxl_pipeline *pipeline, pxl_backend backend);

/* `usual`, unless the environment's variable `name` has a number for a longer search. */
uint32_t number_from(const char *name, uint32_t usual);
