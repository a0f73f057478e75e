/* Which stages run once for several outputs.
 *
 * Outputs that begin with the same stages form a tree of parts. A shared part writes a whole frame
 * for the parts after it. That is not free, so stages are shared only where it saves work: a crop
 * is not, nor is a filter of which each output needs a few rows. */
#pragma once

#include "job/frame.h"
#include "job/stages.h"
#include "plan/planner.h"

enum { PX_NO_PARENT = -1 };

/* A span of stages that is the same for some outputs. If it has no end it makes their frames. */
typedef struct PxShare {
    PxOutputSet outputs;
    PxSpan span;
    int32_t parent; /* the earlier share whose frame it takes */
} PxShare;

/* Lists the shares for frames of this one's kind, parents first, and returns how many there are.
 * An output whose stages fail is listed alone, and fails when it is planned. */
uint32_t px_find_shares(const PxSetup *setup, const PxStages *stages, const PxFrame *frame,
                        PxShare shares[PX_MAX_PARTS]);
