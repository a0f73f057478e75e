/* Requests invented from the operations' parameter tables. A seed gives the same on every machine.
 */
#pragma once

#include "ops/op.h"

typedef struct PxDice {
    uint64_t state;
} PxDice;

/* 0 to sides - 1. Never roll twice in one expression: compilers differ on the order. */
static inline uint32_t px_roll(PxDice *dice, uint32_t sides) {
    dice->state = dice->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((dice->state >> 32) * sides >> 32);
}

typedef struct PxCase {
    pxl_desc input;
    uint64_t seed; /* of the pixels */
    char stages[640];
} PxCase;

/* `count` stages, 1 to 4. The first is `first` unless that is NULL. Each value is within its
 * table's bounds, but the planner may still refuse the request as a whole. */
void px_invent_case(PxDice *dice, const PxOp *first, uint32_t count, PxCase *invented);
