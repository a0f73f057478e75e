/* The second half of the vector demosaic kernel: the matrix and the curve. */
#pragma once

#include "ops/demosaic/demosaic.h"
#include "vec/words.h"

/* Interpolated light waits in the first-level cache, a chunk of a row at a time. */
enum { PX_CHUNK_PIXELS = 640 };
typedef struct PxChunk {
    _Alignas(32) uint16_t light[3][PX_CHUNK_PIXELS];
} PxChunk;

/* Writes `count` pixels, a multiple of VEC_BYTES, from pixel `first` of the call on.
 * It may overwrite the chunk. */
void VEC_NAME(px_tone)(const PxRows *rows, PxChunk *chunk, size_t first, size_t count);
