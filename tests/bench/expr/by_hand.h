/* The benchmark's programs, each also written by hand as one vector loop over an unpadded frame. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct ExprJob {
    const char *name, *format, *stages;
    /* Gives gray. The width is a multiple of 32, and at least 64. */
    void (*by_hand)(const uint8_t *in, uint8_t *out, size_t width, size_t height);
} ExprJob;

enum { EXPR_JOBS = 5 };
extern const ExprJob expr_jobs[EXPR_JOBS];
/* Those of the 5x5 job. They sum to 64, and are no row times a column. */
extern const int8_t expr_weights[25];
