/* What the interpreter hands to the loop of one step. */
#pragma once

#include "ops/expr/steps.h"
#include "vec/integers.h"

/* The registers of one block. */
#define BLOCK_VECTORS (PX_STEP_BLOCK / VEC_BYTES)

typedef struct PxLoop {
    const PxStep *step;
    uint8_t *out;
    const uint8_t *in[PX_STEP_OPERANDS];
    size_t stride[PX_STEP_OPERANDS]; /* VEC_BYTES, or 0 for a number */
    const uint8_t **terms;           /* of a sum */
    size_t count;                    /* pixels, in whole blocks */
    uint32_t x, y;                   /* of the first */
} PxLoop;

/* A loop cannot tell a frame from a register, so it hints at both. An x86 follows a row by itself.
 */
PX_INLINE void prefetch_half_block(const uint8_t *from) {
#if defined(PX_VEC_NEON)
    vec_prefetch(from);
#else
    (void)from;
#endif
}

PX_INLINE void prefetch_block(const uint8_t *from) {
    prefetch_half_block(from);
    prefetch_half_block(from + PX_STEP_BLOCK / 2);
}

void VEC_NAME(px_loop_SUM_16)(const PxLoop *loop);
void VEC_NAME(px_loop_SUM_32)(const PxLoop *loop);
void VEC_NAME(px_loop_LOOKUP_8)(const PxLoop *loop);
void VEC_NAME(px_loop_LOOKUP_16)(const PxLoop *loop);
