#include "measure/statistics.h"

#include "base/maths.h"

static const double MARGIN = 1.05;
/* A difference is picked from up to 200 pairs, so it must be far surer than a likeness, which
 * every pair has to show. */
static const double Z_DIFFERENT = 4.1, Z_ALIKE = 2.5;
static const double ODDS_DIFFERENT = 100000;
static const double DISTURBED = 1.25;

enum { RECENT_ROUNDS = 15, MANY_TIMES = 8 };

const char *pxl_verdict_name(pxl_verdict verdict) {
    static const char *const names[] = {"inconclusive", "matters", "no-effect"};
    return (size_t)verdict < PX_COUNT(names) ? names[verdict] : NULL;
}

/* Shell sort. */
static void sort(double *values, uint32_t count) {
    static const uint32_t gaps[] = {57, 23, 10, 4, 1};
    for (const uint32_t *gap = gaps; gap < gaps + PX_COUNT(gaps); gap++) {
        for (uint32_t next = *gap; next < count; next++) {
            const double value = values[next];
            uint32_t place = next;
            for (; place >= *gap && values[place - *gap] > value; place -= *gap)
                values[place] = values[place - *gap];
            values[place] = value;
        }
    }
}

/* The mean of the values at two places in the sorted timings. */
static double mean_at(const float *ns, uint32_t count, uint32_t low, uint32_t high) {
    double sorted[PX_MAX_ROUNDS];
    if (count == 0)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = ns[i];
    sort(sorted, count);
    return (sorted[low] + sorted[high]) / 2;
}

/* 0 if there are none. */
static double median_of(const float *ns, uint32_t count) {
    return mean_at(ns, count, (count - 1) / 2, count / 2);
}

void px_series_add(PxSeries *series, double ns) {
    if (series->rounds < PX_MAX_ROUNDS)
        series->ns[series->rounds++] = (float)PX_MAX(ns, 1.0);
}

double px_series_median(const PxSeries *series) {
    return median_of(series->ns, series->rounds);
}

double px_series_disturbed(const PxSeries *series) {
    const double median = px_series_median(series);
    uint32_t far = 0;
    for (uint32_t i = 0; i < series->rounds; i++)
        far += series->ns[i] > median * DISTURBED || series->ns[i] < median / DISTURBED;
    return (double)far / PX_MAX(series->rounds, 1U);
}

double px_median_ratio(const PxSeries *a, const PxSeries *b) {
    float ratios[PX_MAX_ROUNDS];
    const uint32_t count = PX_MIN(a->rounds, b->rounds);
    for (uint32_t i = 0; i < count; i++)
        ratios[i] = a->ns[i] / b->ns[i];
    return count > 0 ? median_of(ratios, count) : 1;
}

/* The quantile of Student's t that matches `z`, for 2 or more degrees of freedom. */
static double student(double z, double freedom) {
    const double exponent = z * z * (freedom - 1.5) / ((freedom - 1) * (freedom - 1));
    return px_pow(freedom * (px_pow(2.718281828459045, exponent) - 1), 0.5);
}

static double ratio_of(double contrast) {
    const double most = 1 - 1e-9;
    contrast = PX_MAX(PX_MIN(contrast, most), -most);
    return (1 + contrast) / (1 - contrast);
}

/* Yuen's interval for the trimmed mean of (a - b) / (a + b). That contrast is bounded and treats
 * a and b alike, and trimming a quarter at each end discards the rounds that were disturbed. */
PxRatio px_ratio(const PxSeries *a, const PxSeries *b, double z) {
    double sorted[PX_MAX_ROUNDS];
    const uint32_t count = PX_MIN(a->rounds, b->rounds);
    if (count == 0)
        return (PxRatio){ratio_of(-1), 1, ratio_of(1)};
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = ((double)a->ns[i] - b->ns[i]) / ((double)a->ns[i] + b->ns[i]);
    sort(sorted, count);

    const uint32_t trim = (count - 1) / 4, kept = count - 2 * trim;
    double mean = 0, sum = 0, squares = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t inside = PX_MIN(PX_MAX(i, trim), count - 1 - trim);
        mean += inside == i ? sorted[i] / kept : 0;
        sum += sorted[inside];
        squares += sorted[inside] * sorted[inside];
    }
    double error = 2;
    if (kept >= 4)
        error = student(z, kept - 1) *
                px_pow((squares - sum * sum / count) / (kept * (kept - 1.0)), 0.5);
    return (PxRatio){ratio_of(mean - error), ratio_of(mean), ratio_of(mean + error)};
}

/* The mean wealth of gamblers who start with 1, and in each round stake a fixed share of what they
 * have on the claim, at even odds. */
double px_odds_slower(const PxSeries *a, const PxSeries *b, double factor) {
    static const double stakes[] = {0.3, 0.6, 0.9};
    double sum = 0;
    for (const double *stake = stakes; stake < stakes + PX_COUNT(stakes); stake++) {
        double wealth = 1;
        for (uint32_t i = 0; i < PX_MIN(a->rounds, b->rounds); i++)
            wealth *= a->ns[i] > factor * b->ns[i] ? 1 + *stake : 1 - *stake;
        sum += wealth;
    }
    const size_t gamblers = PX_COUNT(stakes);
    return sum / (double)gamblers;
}

static double latest(const PxSeries *series) {
    return series->ns[series->rounds - 1];
}

static double score(const PxSeries *slow, const PxSeries *fast, double gap) {
    return latest(slow) > gap * latest(fast) ? 1 : 0.05;
}

/* Earlier rounds name the slowest and the fastest, and a gap that they should show. Their score in
 * the latest round is divided by that of the average pair. If the candidates are all the same, the
 * shuffle makes the named pair a random one, so the result averages 1. */
double px_odds_of_round(const PxSeries *const *series, uint32_t count) {
    const PxSeries *slowest = NULL, *fastest = NULL;
    double most = 0, least = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t earlier = series[i]->rounds - 1;
        const uint32_t recent = PX_MIN(earlier, (uint32_t)RECENT_ROUNDS);
        const double ns = median_of(series[i]->ns + earlier - recent, recent);
        if (!slowest || ns > most) {
            slowest = series[i];
            most = ns;
        }
        if (!fastest || ns < least) {
            fastest = series[i];
            least = ns;
        }
    }
    if (slowest == fastest || least <= 0)
        return 1;
    const double halfway = px_pow(most / least, 0.5), gap = PX_MAX(halfway, MARGIN);
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < count; j++)
            sum += i != j ? score(series[i], series[j], gap) : 0;
    return score(slowest, fastest, gap) * count * (count - 1) / sum;
}

/* Other programs only add time, so the fastest timings are the least disturbed. The very fastest
 * are left out as luck, once there are many. */
static double undisturbed(const PxSeries *series) {
    return mean_at(series->ns, series->rounds, series->rounds / 16, series->rounds / 16);
}

/* A sign test: `a` exceeds `b` by the margin in clearly fewer than half of the rounds. */
static bool seldom_exceeds(const PxSeries *a, const PxSeries *b) {
    const uint32_t count = PX_MIN(a->rounds, b->rounds);
    uint32_t above = 0;
    for (uint32_t i = 0; i < count; i++)
        above += a->ns[i] > MARGIN * b->ns[i];
    const double lead = count - 2.0 * above - 1;
    return lead > 0 && lead * lead > Z_ALIKE * Z_ALIKE * count;
}

/* The sign test needs fewer rounds where timings fall into two clusters, the interval elsewhere. */
static bool are_alike(const PxSeries *a, const PxSeries *b) {
    if (seldom_exceeds(a, b) && seldom_exceeds(b, a))
        return true;
    const PxRatio ratio = px_ratio(a, b, Z_ALIKE);
    return ratio.high < MARGIN && ratio.low > 1 / MARGIN;
}

pxl_verdict px_judge(const PxSeries *const *series, uint32_t count, const PxSeries *control,
                     double odds) {
    if (count < 2 || control->rounds < PX_MIN_ROUNDS)
        return PXL_VERDICT_INCONCLUSIVE;
    uint32_t slowest = 0, fastest = 0;
    double most = 1, least = 1;
    for (uint32_t i = 1; i < count; i++) {
        const double ratio = px_ratio(series[i], series[0], 0).estimate;
        slowest = ratio > most ? i : slowest;
        fastest = ratio < least ? i : fastest;
        most = PX_MAX(most, ratio);
        least = PX_MIN(least, ratio);
    }
    /* Two runs of the same size differ only by noise, so the margin grows by that much. */
    const double bias = px_ratio(control, series[0], 0).estimate;
    /* The odds show that there is a difference, and the interval how large it is. A time slice can
     * make a small one look large, by cutting only the longer launch, hence the third test. */
    if (odds >= ODDS_DIFFERENT &&
        px_ratio(series[slowest], series[fastest], Z_DIFFERENT).low >
            MARGIN * PX_MAX(bias, 1 / bias) &&
        undisturbed(series[slowest]) > MARGIN * undisturbed(series[fastest]))
        return PXL_VERDICT_MATTERS;

    bool alike = are_alike(series[slowest], series[fastest]) && are_alike(control, series[0]);
    for (uint32_t i = 1; alike && i < count; i++)
        for (uint32_t j = 0; alike && j < i; j++)
            alike = are_alike(series[i], series[j]);
    return alike ? PXL_VERDICT_NO_EFFECT : PXL_VERDICT_INCONCLUSIVE;
}

uint32_t px_repeats(uint32_t common, double own_fastest_ns, double best_ns) {
    uint32_t repeats = common;
    while (repeats > 1 && repeats * own_fastest_ns > MANY_TIMES * (common * best_ns))
        repeats = (repeats + 3) / 4;
    return repeats;
}

void px_shuffle(PxRandom *random, uint8_t *order, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t other = px_random_next(random) % (i + 1);
        order[i] = other == i ? 0 : order[other];
        order[other] = (uint8_t)i;
    }
}
