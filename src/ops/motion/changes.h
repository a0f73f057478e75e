/* The two kernels that find changed samples. A pixel of either node is a run of luma samples.
 *
 * `changes` compares with the previous frame. Its table holds each column's threshold: 255, which
 * no difference exceeds, for the columns of a last run that lie past the frame.
 *
 * `background` compares with a running average, rounded to a whole level. The average is kept in 16
 * bits, of which PX_AVERAGE_BITS are a fraction. A third input says which samples are watched. */
#pragma once

#include "graph/builder.h"

enum { PX_RUN = 64 };

/* The outputs, for each run. All but the first are on the host. */
enum {
    PX_RUN_STATE,
    PX_RUN_COUNT, /* a byte: how many samples changed */
    PX_RUN_FLAGS, /* 8 bytes: which. Sample x is bit x / 8 of byte x % 8, which suits NEON */
    PX_RUN_SUM    /* 16 bits, from `background` alone: of the watched samples */
};

enum { PX_IS_FIRST_FRAME = 2 }; /* a value of both nodes that only hooks read */

/* NULL if memory ran out. */
PxNode *px_add_changes(PxGraph *graph, PxView luma, int32_t threshold);
/* `watched` has 255 or 0 for each sample, in whole runs. */
PxNode *px_add_background(PxGraph *graph, PxView luma, int32_t threshold, PxView watched);
/* Makes the coming frame count for 1 / `frames` of the average; `frames` is 1 to 32768. */
void px_set_average_span(PxNode *background, uint32_t frames);

/* What a node found in the frame that it has just run on. */
uint32_t px_count_changes(const PxNode *node, pxl_box *bounds);
uint64_t px_sum_watched(const PxNode *background);
