/* Turns exact geometry into the tables of the warp kernel. Only IEEE arithmetic is used, so every
 * machine builds the same ones. */
#pragma once

#include "graph/builder.h"
#include "image/warp.h"

/* How one plane of the result lies on its source. */
typedef struct PxMeshRequest {
    const PxWarp *warps[2]; /* from the result towards the source; the second may be NULL */
    PxPoint spacing, first; /* of the plane's samples, in pixels of the frame */
    bool nearest;
} PxMeshRequest;

/* Fills in the tables of a node whose size and values are set. Every position that can touch the
 * source is within 1/16 of a sample of the exact one. */
pxl_status px_build_mesh(PxGraph *graph, const PxMeshRequest *request, PxNode *node);
