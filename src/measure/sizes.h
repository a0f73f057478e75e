/* Which local sizes a sweep tries. */
#pragma once

#include "measure/sweep.h"

/* Lists the sizes for a 2-D kernel that checks its bounds, from the limit and multiple in
 * `sweep->result`, unless some are listed already. */
void px_sweep_plan(PxSweep *sweep, const PxClDeviceInfo *device);
/* These add one size, if it is new and there is room. */
void px_sweep_add_size(PxSweep *sweep, uint32_t x, uint32_t y);
void px_sweep_list_size(PxSweep *sweep, const uint32_t size[3]);

/* The best size's time for one launch; 0 unless the sweep is done and has one. */
double px_sweep_best_ns(const PxSweep *sweep);
