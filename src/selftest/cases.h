/* Requests invented from the operations' parameter tables. A seed gives the same on every machine.
 */
#pragma once

#include "base/random.h"
#include "ops/op.h"

typedef struct PxCase {
    pxl_desc input;
    uint64_t seed; /* of the pixels */
    char stages[2400];
} PxCase;

/* The made-up pictures that a case may name. */
typedef struct PxCaseFiles {
    pxl_supplied_file files[3];
    pxl_frame pictures[3];
    uint8_t pixels[8192];
} PxCaseFiles;

/* `count` stages, 1 to 4. The first is `first` unless that is NULL. Each value is within its
 * table's bounds, but the planner may still refuse the request as a whole. */
void px_invent_case(PxRandom *random, const PxOp *first, uint32_t count, PxCase *invented);
/* Resizing by a ratio of small numbers, flips, turns and repacking, on sizes that suit them. These
 * have kernels of their own, which values from the tables would seldom reach. */
void px_invent_everyday_case(PxRandom *random, PxCase *invented);
/* Forbids files in `options`, and makes them supply the case's pictures, which live in `files`. */
void px_supply_case(const PxCase *given, PxCaseFiles *files, pxl_pipeline_options *options);
