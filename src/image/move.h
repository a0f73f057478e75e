/* A request that only turns, flips and crops, in terms of the picture as it is stored. */
#pragma once

#include "pixlane.h"

/* The arrays are by the stored picture's axes: across, then down. */
typedef struct PxMove {
    uint32_t start[2], length[2]; /* of the rectangle that is kept; zero for no move */
    bool reverses[2];             /* the result begins at the rectangle's far side */
    bool transposes;              /* the stored rows become columns */
    /* What --first leaves in view, which the blocks that are kept must not pass. An end of 0 is the
     * picture's own. */
    uint32_t shown_start[2], shown_end[2];
} PxMove;

static inline bool px_move_is_set(const PxMove *move) {
    return move->length[0] != 0;
}

/* Refuses a move whose result would begin inside one of a JPEG's blocks, which have this size. The
 * reason names a crop that mends it. It also refuses blocks that hold pixels which are not shown.
 */
pxl_status px_move_check_blocks(const PxMove *move, uint32_t block_width, uint32_t block_height);
