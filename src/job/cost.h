/* A rough estimate of what a frame costs a job on the CPU, for comparing one request with another.
 * The unit is about one Cortex-A9 instruction. */
#pragma once

#include "job/frame.h"

/* How a frame reaches one output. */
typedef struct PxWay {
    const char *stages;
    bool forwarded; /* no pipeline runs */
    PxMove move;    /* set if it is lossless */
} PxWay;

typedef struct PxJobVariant {
    PxWay ways[PXL_MAX_OUTPUTS];
    bool full_decode, no_scan_check;
} PxJobVariant;

typedef struct PxCost {
    double whole;
    double stages[PXL_MAX_OUTPUTS]; /* stages that outputs share count for each */
    pxl_decode_request requests[PXL_MAX_OUTPUTS];
} PxCost;

/* Fails if some stages do not suit the packet. */
pxl_status px_estimate_cost(const PxSetup *setup, const pxl_packet *packet,
                            const PxJobVariant *variant, PxCost *cost);
