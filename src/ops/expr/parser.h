/* From a program's text to its values. Nothing here depends on a frame. */
#pragma once

#include "ops/expr/program.h"

/* A key of the stage that the program may use as a name. */
typedef struct PxExprParameter {
    const char *name;
    int32_t value;
    PxRange range; /* these two are filled in */
    bool is_used;
} PxExprParameter;

/* `text` has at most PX_EXPR_MAX_TEXT bytes, and must outlive the program, which lives in `arena`.
 * Only numbers get their ranges. */
pxl_status px_expr_parse(PxArena *arena, const char *text, PxExprParameter *parameters,
                         uint32_t parameter_count, PxProgram *program);
