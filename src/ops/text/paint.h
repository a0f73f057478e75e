/* Paints a caption, white on a black box, into the band of a frame that it can touch. */
#pragma once

#include "graph/node.h"
#include "ops/text/caption.h"

/* One component of the band. */
typedef struct PxLayer {
    PxPlane *plane; /* a host plane; NULL if the frame has no such component */
    uint32_t shift_x, shift_y;
    uint8_t box; /* the level of the box */
} PxLayer;

typedef struct PxCanvas {
    PxLayer letters; /* luma, or red, green and blue alike */
    PxLayer backing; /* chroma or alpha, which only the box changes */
    uint8_t white;
    int32_t dot; /* pixels to a side of a dot */
    int32_t x;   /* of the box's left edge; if negative, -1 ends it at the right edge */
    int32_t y;   /* of its top edge, from the top of the band */
} PxCanvas;

/* In dots. */
int32_t px_caption_height(const PxCaption *caption);
/* All that the caption does not cover becomes PX_CLEAR. */
void px_paint_caption(const PxCanvas *canvas, const PxCaption *caption);
