/* The local sizes that suit a user's global size. In a size of three numbers, those past the
 * kernel's dimensions are 0. */
#pragma once

#include "measure/sweep.h"

typedef struct PxRange {
    uint32_t global[3], max_local[3];
    uint32_t max_group, group_multiple;
    bool pad; /* a local size need not divide the global size */
} PxRange;

static inline uint64_t px_items_in(const uint32_t size[3]) {
    return (uint64_t)size[0] * (size[1] ? size[1] : 1) * (size[2] ? size[2] : 1);
}

/* Adds sizes until the sweep has `most`: all that there are, or else a spread of item counts and
 * shapes. Those after the first of the sweep end up in order of their item count. */
void px_list_range_sizes(PxSweep *sweep, const PxRange *range, uint32_t most);

/* Whether a side has too few divisors, as a prime has. If so, `trimmed` is a little smaller than
 * `global` and has many. */
bool px_trim_range(const uint32_t global[3], uint32_t trimmed[3]);
