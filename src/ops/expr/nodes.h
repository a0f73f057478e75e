/* Runs a program on a picture: what expr and convolve share. */
#pragma once

#include "ops/expr/parser.h"
#include "ops/picture.h"

typedef struct PxExprStage {
    const char *text;
    const char *image; /* the still's name, or NULL */
    PxExprParameter parameters[PX_EXPR_MAX_PARAMETERS];
    uint32_t parameter_count;
} PxExprStage;

/* The text must live as long as the graph. The picture may be deep gray. */
pxl_status px_expr_plan(PxGraph *graph, PxPicture *picture, PxExprStage *stage);
