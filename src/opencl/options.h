/* The ways to run a graph on an OpenCL device. Plain data; zero is the device's default. */
#pragma once

#include "pixlane.h"

enum {
    PX_CL_SIZED_KERNELS = 32, /* later kernels keep the common local size */
    PX_CL_MAX_ITEM_PIXELS = 16,
    PX_CL_MAX_INSTRUCTIONS = 480,   /* by our estimates, of the 512 that a GC2000 holds */
    PX_CL_DRIVERS_SIZE = UINT16_MAX /* as x: leave the local size to the driver */
};

typedef struct PxClLocalSize {
    uint16_t x, y;
} PxClLocalSize;

typedef struct PxClOptions {
    uint32_t device;
    uint32_t item_pixels; /* at most: 1 (lean), 2, 4, 8 or 16 */
    bool tiles;           /* windows are read through local memory */
    bool quads;           /* vectors of four pixels, where a kernel has that form; else lean */
    bool no_fusion;       /* each node is a launch */
    bool any_size;        /* elastic nodes get lean kernels that serve every size */
    pxl_transfer transfer;
    PxClLocalSize local;                             /* of every kernel */
    PxClLocalSize kernel_local[PX_CL_SIZED_KERNELS]; /* in its place, by OpenCL step */
} PxClOptions;
