/* Division and square roots against C's own, through a pipeline on 16-bit gray. */
#pragma once

#include "support/support.h"

/* Operands run from `low` to `high`. A sample holds an operand or a result less `low`. */
typedef struct Division {
    int32_t low, high;
    char symbol; /* / or % */
} Division;

enum { DIVISIONS = 6 };
extern const Division divisions[DIVISIONS];

uint16_t expected_sample(const Division *division, int32_t dividend, int32_t divisor);
/* p holds the divisors, and the image `dividends` the dividends. */
pxl_pipeline *dividing_pipeline(const Division *division, const pxl_frame *dividends,
                                pxl_backend backend);

/* Every divisor with the dividends at which its quotient steps: each multiple, and the numbers on
 * either side. It tries one in `stride` of those. */
void require_boundary_quotients(const Division *division, const pxl_backend *backends,
                                uint32_t backend_count, uint32_t stride);
/* Of every 16-bit number, signed or not, and of every square in 32 bits and the number below it. */
void require_square_roots(pxl_backend backend);

/* The samples of a frame from frame_new, whose rows have no gaps. */
static inline uint16_t *words_of(const pxl_frame *frame) {
    return (uint16_t *)(void *)frame->data[0];
}
