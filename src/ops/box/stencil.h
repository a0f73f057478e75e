/* A stencil node copies its first input, except under boxes. There it takes its second input, or if
 * it has none a row of ink. Rows that cross the same boxes share one row of the mask, so the node
 * and its code are the same for any boxes. */
#pragma once

#include "ops/box/box_list.h"
#include "ops/picture.h"

/* Replaces view `index` of the picture. The boxes lie in the frame and are not empty. A sample is
 * covered if any pixel that it belongs to is. The caller adds the ink, or the second input. */
PxNode *px_add_stencil(PxGraph *graph, PxPicture *picture, uint32_t index, const PxBox *boxes,
                       uint32_t count);

/* The rows of the mask and the ink go on to a multiple of this many bytes. */
enum { PX_STENCIL_BLOCK = 64 };

/* Where row `y` has its mask. At 0 lies the empty one. */
static inline int32_t px_stencil_offset(const PxNode *node, uint32_t y) {
    return ((const int32_t *)node->table[PX_STENCIL_ROWS].data)[y];
}

static inline const uint8_t *px_stencil_mask(const PxRows *rows) {
    return (const uint8_t *)rows->node->table[PX_STENCIL_MASK].data +
           px_stencil_offset(rows->node, rows->y) + rows->x;
}

static inline const uint8_t *px_stencil_ink(const PxRows *rows) {
    return rows->node->input_count > 1
               ? rows->in[1]
               : (const uint8_t *)rows->node->table[PX_STENCIL_INK].data + rows->x;
}
