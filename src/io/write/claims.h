/* The names that a job's outputs write to, so that none overwrites another's file. Any thread may
 * use this once all the outputs have been added. */
#pragma once

#include <pthread.h>

#include "io/write/pattern.h"

typedef struct PxClaim {
    PxPattern pattern; /* its text is NULL for an output that writes nothing */
    bool has_written;
    bool deletes;         /* it has --keep */
    uint64_t first, last; /* the counts that it has used, or else the one that it starts at */
} PxClaim;

typedef struct PxClaims {
    pthread_mutex_t lock;
    PxClaim outputs[PXL_MAX_OUTPUTS];
} PxClaims;

/* Refuses an output whose first file would be that of an earlier one, or where the --keep of either
 * would take the other's first file for its own. `name` outlives the claims,
 * and `input` is the job's first. */
pxl_status px_claims_add(PxClaims *claims, uint32_t output, const char *name,
                         const pxl_sink_options *options, const char *input);
/* Before an output opens a file. Refuses one that another output has written. */
pxl_status px_claims_take(PxClaims *claims, uint32_t output, const char *path,
                          const PxNameValues *values);
/* Refuses a path that any output would write within so many frames; 0 stands for any number. */
pxl_status px_claims_check(const PxClaims *claims, const char *path, const char *input,
                           uint64_t frames);
