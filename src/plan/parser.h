/* Stage text to operations and their values. */
#pragma once

#include "ops/op.h"

typedef struct PxStage {
    const PxOp *op;
    PxValue *values;
} PxStage;

typedef struct PxChain {
    uint32_t count;
    PxStage stage[PXL_MAX_STAGES];
} PxChain;

/* `text` may be NULL. The chain lives in `arena`. */
pxl_status px_parse_chain(PxArena *arena, const char *text, PxChain *chain);
/* Checks stage text, and gives every PxTrait that any of its stages has. */
pxl_status px_stage_traits(const char *text, uint32_t *traits);
