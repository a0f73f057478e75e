/* Gives every value of a program its range, and simplifies what the ranges allow. */
#pragma once

#include "ops/expr/program.h"

typedef struct PxExprFacts {
    uint32_t width, height;
    int32_t highest[PX_EXPR_PLANES]; /* sample of each plane, as read and as written */
    PxRange parameter[PX_EXPR_FIRST_FRAME_VALUE + 1];
} PxExprFacts;

/* `bound` lives in `arena`. Fails if a value might leave 32 bits. A bound program can be bound
 * again with narrower facts, which never fails for that reason and reads no further samples. */
pxl_status px_expr_bind(PxArena *arena, const PxProgram *program, const PxExprFacts *facts,
                        PxProgram *bound);
