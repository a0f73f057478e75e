/* Requests invented from the operations' parameter tables. A seed gives the same on every machine.
 */
#pragma once

#include "base/random.h"
#include "ops/op.h"

typedef struct PxCase {
    pxl_desc input;
    uint64_t seed; /* of the pixels */
    char stages[640];
} PxCase;

/* `count` stages, 1 to 4. The first is `first` unless that is NULL. Each value is within its
 * table's bounds, but the planner may still refuse the request as a whole. */
void px_invent_case(PxRandom *random, const PxOp *first, uint32_t count, PxCase *invented);
