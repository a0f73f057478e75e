/* Turning and flipping blocks of 8x8 coefficients. */
#pragma once

#include "image/move.h"

enum { PX_BLOCK_ROWS = 8, PX_BLOCK_VALUES = 64 };

/* Blocks that lie `step` values apart become `count` blocks in a row at `to`. */
typedef struct PxBlockRow {
    const int16_t *from;
    ptrdiff_t step;
    int16_t *to;
    size_t count;
    int16_t signs[2][PX_BLOCK_ROWS]; /* 1 or -1, for the even and the odd rows of a new block */
    bool transposes;
} PxBlockRow;

/* Returns the magnitudes of all the coefficients, ORed together. */
typedef uint32_t PxMoveBlocks(const PxBlockRow *row);
PxMoveBlocks px_move_blocks_scalar, px_move_blocks_neon, px_move_blocks_sse;

/* The fastest of those that this processor runs. */
PxMoveBlocks *px_choose_move_blocks(void);
/* A row with the signs and the transposition of `move`, and no blocks yet. */
PxBlockRow px_block_row_of(const PxMove *move);
