/* For checking one way of running a request against another: an input, and a hash of results. */
#pragma once

#include "pixlane.h"

void px_fill_with_noise(const pxl_frame *frame, uint64_t seed);
/* Adds an output's pixels and what was measured on the way to `hash`. */
uint64_t px_hash_results(uint64_t hash, const pxl_frame *output, const pxl_measures *found);
