/* Decisions from noisy timings. Candidates are timed in rounds and compared within each round, so
 * a machine that speeds up or slows down favours none. */
#pragma once

#include "base/random.h"
#include "pixlane.h"

enum { PX_MIN_ROUNDS = 8, PX_MAX_ROUNDS = 40 };

/* One candidate's time in each round, above 0. */
typedef struct PxSeries {
    uint32_t rounds;
    float ns[PX_MAX_ROUNDS];
} PxSeries;

void px_series_add(PxSeries *series, double ns);
/* 0 for an empty series. */
double px_series_median(const PxSeries *series);

/* How many times longer `a` takes than `b`, over the rounds that both have. */
typedef struct PxRatio {
    double low, estimate, high;
} PxRatio;

/* Each bound is as sure as `z` standard deviations of a normal distribution. */
PxRatio px_ratio(const PxSeries *a, const PxSeries *b, double z);

/* Whether the candidates differ by more than 5%, lie within 5%, or neither is shown yet. `control`
 * is the first candidate timed a second time. It may be asked again after every round. */
pxl_verdict px_judge(const PxSeries *const *series, uint32_t count, const PxSeries *control);

/* Fills `order` with 0 to count - 1, shuffled. */
void px_shuffle(PxRandom *random, uint8_t *order, uint32_t count);
