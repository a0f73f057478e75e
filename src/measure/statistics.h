/* Decisions from noisy timings. Candidates are timed in rounds and compared within each round, so
 * a machine that speeds up or slows down favours none. */
#pragma once

#include "base/random.h"
#include "pixlane.h"

/* Timing goes on past the usual number of rounds only while more could still settle the matter. */
enum { PX_MIN_ROUNDS = 8, PX_USUAL_ROUNDS = 40, PX_MAX_ROUNDS = 400 };

/* One candidate's time in each round, above 0. */
typedef struct PxSeries {
    uint32_t rounds;
    float ns[PX_MAX_ROUNDS];
} PxSeries;

void px_series_add(PxSeries *series, double ns);
/* 0 for an empty series. */
double px_series_median(const PxSeries *series);
/* The share of the timings that lie more than a quarter from their median. */
double px_series_disturbed(const PxSeries *series);

/* How many times longer `a` takes than `b`, over the rounds that both have. */
typedef struct PxRatio {
    double low, estimate, high;
} PxRatio;

/* Each bound is as sure as `z` standard deviations of a normal distribution. */
PxRatio px_ratio(const PxSeries *a, const PxSeries *b, double z);

/* The median of a / b over the rounds that both have; 1 if there are none. */
double px_median_ratio(const PxSeries *a, const PxSeries *b);

/* Evidence is given as odds. Where a claim is false, its odds ever reach N with a chance of at most
 * 1 in N, however often they are looked at. That needs a freshly shuffled order in each round, and
 * nothing of the noise. */

/* The odds that `a` takes more than `factor` times as long as `b` in most rounds. */
double px_odds_slower(const PxSeries *a, const PxSeries *b, double factor);

/* What the latest round multiplies the odds by that the candidates are not all the same. They start
 * at 1. Each series must have a timing from that round as its last. */
double px_odds_of_round(const PxSeries *const *series, uint32_t count);

/* Whether the candidates differ by more than 5%, lie within 5%, or neither is shown yet. `control`
 * is the first candidate timed a second time, and `odds` the product of px_odds_of_round so far. It
 * may be asked again after every round. */
pxl_verdict px_judge(const PxSeries *const *series, uint32_t count, const PxSeries *control,
                     double odds);

/* How many runs make one timing of a candidate: `common` for all, because a longer timing is more
 * likely to be interrupted. Only one that is many times slower than the best even in its fastest
 * run gets fewer, and its timings are still the longer ones. */
uint32_t px_repeats(uint32_t common, double own_fastest_ns, double best_ns);

/* Fills `order` with 0 to count - 1, shuffled. */
void px_shuffle(PxRandom *random, uint8_t *order, uint32_t count);
