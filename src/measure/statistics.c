#include "measure/statistics.h"

#include "base/maths.h"

static const double MARGIN = 1.05;
/* A difference is picked from up to 200 pairs, so it must be far surer than a likeness, which
 * every pair has to show. */
static const double Z_DIFFERENT = 4.1, Z_ALIKE = 2.5;

const char *pxl_verdict_name(pxl_verdict verdict) {
    static const char *const names[] = {"inconclusive", "matters", "no-effect"};
    return (size_t)verdict < PX_COUNT(names) ? names[verdict] : NULL;
}

static void insert_in_order(double *sorted, uint32_t count, double value) {
    for (; count > 0 && sorted[count - 1] > value; count--)
        sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

void px_series_add(PxSeries *series, double ns) {
    if (series->rounds < PX_MAX_ROUNDS)
        series->ns[series->rounds++] = (float)PX_MAX(ns, 1.0);
}

double px_series_median(const PxSeries *series) {
    double sorted[PX_MAX_ROUNDS];
    const uint32_t count = series->rounds;
    for (uint32_t i = 0; i < count; i++)
        insert_in_order(sorted, i, series->ns[i]);
    return count > 0 ? (sorted[(count - 1) / 2] + sorted[count / 2]) / 2 : 0;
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
        insert_in_order(sorted, i, ((double)a->ns[i] - b->ns[i]) / ((double)a->ns[i] + b->ns[i]));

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

static bool are_alike(const PxSeries *a, const PxSeries *b) {
    const PxRatio ratio = px_ratio(a, b, Z_ALIKE);
    return ratio.high < MARGIN && ratio.low > 1 / MARGIN;
}

pxl_verdict px_judge(const PxSeries *const *series, uint32_t count, const PxSeries *control) {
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
    if (px_ratio(series[slowest], series[fastest], Z_DIFFERENT).low >
        MARGIN * PX_MAX(bias, 1 / bias))
        return PXL_VERDICT_MATTERS;

    bool alike = are_alike(series[slowest], series[fastest]) && are_alike(control, series[0]);
    for (uint32_t i = 1; alike && i < count; i++)
        for (uint32_t j = 0; alike && j < i; j++)
            alike = are_alike(series[i], series[j]);
    return alike ? PXL_VERDICT_NO_EFFECT : PXL_VERDICT_INCONCLUSIVE;
}

void px_shuffle(PxRandom *random, uint8_t *order, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t other = px_random_next(random) % (i + 1);
        order[i] = other == i ? 0 : order[other];
        order[other] = (uint8_t)i;
    }
}
