/* A frame's brightness, from a grid of 2,048 samples. Capture buffers are uncached on a board, so
 * each sample costs a trip to memory. */
#pragma once

#include "pixlane.h"

typedef struct PxReading {
    double level;   /* the mean, from black at 0 to white at 1 */
    double clipped; /* the share of samples in the top sixteenth */
} PxReading;

/* It reads every colour of a mosaic, the luma of YUV and the green of RGB. `black` is a mosaic's.
 */
PxReading px_meter_frame(const pxl_frame *frame, uint64_t black);
