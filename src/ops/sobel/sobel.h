/* The kernel can apply a threshold too: masks of edges are the commonest use. */
#pragma once

#include "ops/picture.h"

/* If `luma` is a sobel's result, makes it that result's threshold at `level`. */
bool px_fuse_sobel_threshold(PxGraph *graph, PxView *luma, uint32_t level);
