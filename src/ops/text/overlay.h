/* An overlay node copies its first input, and takes instead each byte of its second that is not
 * PX_CLEAR. The second is a band of the frame: as wide, and PX_OVERLAY_ROWS high. */
#pragma once

#include "graph/node.h"

static inline bool px_overlay_touches(const PxRows *rows) {
    const int32_t *k = rows->node->value;
    return rows->y - (uint32_t)k[PX_OVERLAY_TOP] < (uint32_t)k[PX_OVERLAY_ROWS];
}
