/* Runs a pipeline on small frames between guard pages. */
#pragma once

#include "selftest/cases.h"

/* No frame of a case may have more pixels. */
enum { PX_GUARDED_PIXELS = 8192 };

typedef struct PxGuardedMemory {
    uint8_t *start;
    size_t page, region; /* a region holds one plane, and a guard page follows it */
} PxGuardedMemory;

pxl_status px_guarded_create(PxGuardedMemory *memory);
void px_guarded_destroy(PxGuardedMemory *memory);

/* Hashes the pixels and measures of two frames in a row, so that state counts. `seed` decides
 * their content. `random` decides strides and placement, which must not change the hash. */
pxl_status px_guarded_run(const PxGuardedMemory *memory, pxl_pipeline *pipeline, uint64_t seed,
                          PxRandom *random, uint64_t *hash);
