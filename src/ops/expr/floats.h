/* How a program's values are computed on four floats, for the quad variant of the OpenCL kernels.
 */
#pragma once

#include "ops/expr/program.h"

/* In the text, @, # and ` stand for the operands, and $ for the value itself. ~ is the second
 * operand as one int, and ^ the count of its bits that are set. */
typedef struct PxExprTemplate {
    const char *text;
    uint8_t cost; /* in instructions of a GC2000 */
} PxExprTemplate;

/* NULL unless the ranges make floats give the exact value in any rounding mode. An operand is
 * uniform if it is the same for all pixels of a row. */
const PxExprTemplate *px_expr_on_floats(const PxProgram *program, const PxExprValue *value,
                                        bool second_is_uniform);
