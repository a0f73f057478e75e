/* A pixel of a histogram node is one tile of the luma, and its output the tile's 256 counts, in
 * 16 bits each. No two calls share a counter, so neither threads nor a GPU need atomics. */
#pragma once

#include "base/maths.h"
#include "graph/node.h"

enum { PX_TILE_WIDTH = 256, PX_TILE_HEIGHT = 16, PX_BINS = 256, PX_BINS_BYTES = 2 * PX_BINS };

static inline size_t px_tile_columns(const PxRows *rows, size_t tile) {
    const size_t width = (size_t)rows->node->value[PX_HISTOGRAM_WIDTH];
    return PX_MIN(width - (rows->x + tile) * PX_TILE_WIDTH, (size_t)PX_TILE_WIDTH);
}

static inline size_t px_tile_rows(const PxRows *rows) {
    const size_t height = (size_t)rows->node->value[PX_HISTOGRAM_HEIGHT];
    return PX_MIN(height - (size_t)rows->y * PX_TILE_HEIGHT, (size_t)PX_TILE_HEIGHT);
}
