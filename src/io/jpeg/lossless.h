/* Turning, flipping and cropping a JPEG in its coefficients. */
#pragma once

#include <stdlib.h>

#include "image/move.h"
#include "io/buffer.h"

enum { PX_JPEG_MAX_COMPONENTS = 4 };

/* Memory that is kept between frames. Zero it first. */
typedef struct PxLossless {
    PxBuffer blocks[PX_JPEG_MAX_COMPONENTS];
    PxBuffer output;
} PxLossless;

/* Makes `moved` a copy of the packet with the new JPEG, which is sequential and has no metadata but
 * an ICC profile. Its bytes last until the next call. Damage is PXL_ERROR_DATA, and a move that
 * does not suit the picture's blocks PXL_ERROR_USAGE. */
pxl_status px_lossless_run(PxLossless *lossless, const pxl_packet *packet, const PxMove *move,
                           pxl_packet *moved);

static inline void px_lossless_free(PxLossless *lossless) {
    for (size_t i = 0; i < PX_JPEG_MAX_COMPONENTS; i++)
        free(lossless->blocks[i].data);
    free(lossless->output.data);
}
