/* What undistort and warp share: moving a picture's samples by exact geometry. */
#pragma once

#include "image/warp.h"
#include "ops/op.h"

#define PX_FILTER_PARAM \
    { "filter", "bilinear mixes four samples", "bilinear", .words = "bilinear|nearest" }
#define PX_FILL_PARAM \
    { "fill", "the colour outside the source", "000000", .kind = PX_PARAM_COLOUR }

typedef struct PxResampling {
    PxWarp warp;
    const PxValue *filter, *fill;
    uint32_t width, height; /* of the result */
} PxResampling;

/* Adds the nodes, which also do the picture's deferred resampling, if it has one. */
pxl_status px_resample(PxGraph *graph, PxPicture *picture, const PxResampling *resampling);
