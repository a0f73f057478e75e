/* A blend node lays a band of ink over its first input, byte for byte. Its second input is the ink
 * and its third the alpha, each as wide as the frame and PX_BLEND_ROWS high. */
#pragma once

#include "base/maths.h"
#include "graph/node.h"

enum { PX_BLEND_BLOCK = 64 };

static inline size_t px_blend_blocks(uint32_t row_bytes) {
    return px_round_up(row_bytes, PX_BLEND_BLOCK) / PX_BLEND_BLOCK;
}

/* For each block of the call, whether any of its alpha is above 0. NULL outside the band. */
static inline const uint8_t *px_blend_marks(const PxRows *rows) {
    const PxNode *node = rows->node;
    const uint32_t row = rows->y - (uint32_t)node->value[PX_BLEND_TOP];
    if (row >= (uint32_t)node->value[PX_BLEND_ROWS])
        return NULL;
    return (const uint8_t *)node->table[PX_BLEND_MARKS].data + row * px_blend_blocks(node->width) +
           rows->x / PX_BLEND_BLOCK;
}
