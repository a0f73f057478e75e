/* The rows of a frame that an overlay crosses, as ink and alpha that lie as the frame's bytes do.
 */
#pragma once

#include "ops/picture.h"

/* The band of one view. Its three parts are at these offsets in the band's memory. */
typedef struct PxOverlayRows {
    uint32_t top, rows;
    size_t ink, alpha, marks; /* see blend.h */
} PxOverlayRows;

typedef struct PxOverlayBand {
    const PxPicture *picture;
    int32_t x, y; /* of the still's top-left corner in the frame, some of which it covers */
    double opacity;
    PxOverlayRows view[PXL_MAX_PLANES];
} PxOverlayBand;

/* Fills in the views for a still of this height, and gives the bytes that the band takes. */
uint64_t px_lay_out_band(PxOverlayBand *band, uint32_t height);
/* Paints an rgba still into zeroed memory. `band` is a PxOverlayBand. */
void px_paint_band(const pxl_frame *still, void *memory, const void *band);
