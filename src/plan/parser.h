/* Stage text to operations and their values. */
#pragma once

#include "ops/op.h"
#include "plan/size_formula.h"

typedef struct PxStage {
    const PxOp *op;
    PxValue *values;
    const char *start; /* within the text that was parsed, which the chain does not keep alive */
    const PxSizeFormula *formula; /* if not NULL, it gives the first value for each frame size */
    const char *note;             /* on its spelling, or NULL */
} PxStage;

typedef struct PxChain {
    uint32_t count;
    PxStage stage[PXL_MAX_STAGES];
} PxChain;

/* `text` may be NULL. The chain lives in `arena`. */
pxl_status px_parse_chain(PxArena *arena, const char *text, PxChain *chain);
/* How many of their first stages are the same, with the same values, however they are spelled. */
uint32_t px_common_stages(const PxChain *a, const PxChain *b);
