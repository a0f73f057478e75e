/* What a node of the expr stage has as its context, and the code that runs it. */
#pragma once

#include "ops/expr/steps.h"

/* The scalar code evaluates this many pixels at a time. */
enum { PX_EXPR_SCALAR_CHUNK = 16 };

typedef struct PxCompiled {
    PxExprRows rows;
    /* For any values of the parameters: what the scalar code and OpenCL run. */
    PxProgram general;
    /* For the values that they have now, which an update plans again. */
    PxProgram current;
    PxSteps steps[2]; /* for a frame that has a previous state, and for one that has none */
} PxCompiled;

/* The scalar variant's row function. It takes an int32_t of scratch for each value of a chunk. */
void px_expr_evaluate(const PxRows *rows);
/* Fills in the statements, what they read and their size. Running out of memory is remembered in
 * the graph. */
void px_expr_write_source(PxGraph *graph, const PxCompiled *compiled, PxGenerated *generated);
void px_expr_explain(const PxNode *node, FILE *to);
