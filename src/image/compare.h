/* For comparing the ways to run a request: an input, a hash of results, and the cost of reading
 * them. */
#pragma once

#include "pixlane.h"

void px_fill_with_noise(const pxl_frame *frame, uint64_t seed);
/* Adds an output's pixels and what was measured on the way to `hash`. */
uint64_t px_hash_results(uint64_t hash, const pxl_frame *output, const pxl_measures *found);
/* Reads an unpadded frame once, as writing it would. Timings must include this, because a result in
 * a device's uncached memory can take longer to read than to make. */
void px_read_every_byte(const pxl_frame *frame);
