/* Other ways to write a chain that give nearly the same picture, and might be cheaper. */
#pragma once

#include "plan/planner.h"

typedef struct PxRewrite {
    const char *whole; /* the new chain */
    const char *own;   /* its end, from the request's `own_stage` on */
    const char *why;   /* for people: what is saved, and what is different */
} PxRewrite;

typedef struct PxRewriteRequest {
    const char *stages;
    uint32_t own_stage;    /* the index of the first stage that is the output's own */
    uint32_t fixed_stages; /* this many stay as they are; at least `own_stage` */
    const pxl_desc *input;
    const pxl_pipeline_options *options;
    PxArena *arena; /* for the rewrites' texts */
    /* Gets each rewrite whose result has the same format, size and mapping. */
    void (*offer)(void *context, const PxRewrite *rewrite);
    void *context;
} PxRewriteRequest;

/* Fails if the stages do not suit the input. */
pxl_status px_find_rewrites(const PxRewriteRequest *request);
