/* Repeatable random numbers: a seed gives the same ones on every machine. */
#pragma once

#include <stdint.h>

/* Any seed will do: `PxRandom random = {42};`. Never draw twice in one expression, because
 * compilers differ on the order. */
typedef struct PxRandom {
    uint64_t state;
} PxRandom;

static inline uint32_t px_random_next(PxRandom *random) {
    random->state = random->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(random->state >> 32);
}

/* From 0 to limit - 1. */
static inline uint32_t px_random_below(PxRandom *random, uint32_t limit) {
    return (uint32_t)((uint64_t)px_random_next(random) * limit >> 32);
}
