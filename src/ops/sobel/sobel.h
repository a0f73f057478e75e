/* The kernel can apply a threshold too: masks of edges are the commonest use. */
#pragma once

#include "ops/picture.h"

/* The one shape says whether it does. The one value is the level that half of |gx| + |gy|, which is
 * always even, must pass. */
enum { PX_SOBEL_MASKS };
enum { PX_SOBEL_HALF_LEVEL };

/* If `luma` is a sobel's result, makes it that result's threshold at `level`. */
bool px_fuse_sobel_threshold(PxGraph *graph, PxView *luma, uint32_t level);
