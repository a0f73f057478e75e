#include "base/maths.h"

static const double LN2 = 0.6931471805599453;

static double logarithm(double value) {
    int32_t octaves = 0;
    for (; value > 1.5; octaves++)
        value /= 2;
    for (; value < 0.75; octaves--)
        value *= 2;
    /* ln v = 2 atanh z, with |z| <= 0.2 */
    const double z = (value - 1) / (value + 1);
    double series = 0;
    for (int32_t odd = 21; odd >= 1; odd -= 2)
        series = series * z * z + 1.0 / odd;
    return 2 * z * series + octaves * LN2;
}

static double exponential(double value) {
    int32_t octaves = px_round(value / LN2);
    const double rest = value - octaves * LN2;
    double series = 1;
    for (int32_t term = 13; term >= 1; term--)
        series = 1 + series * rest / term;
    for (; octaves > 0; octaves--)
        series *= 2;
    for (; octaves < 0; octaves++)
        series /= 2;
    return series;
}

double px_pow(double base, double exponent) {
    return base > 0 ? exponential(exponent * logarithm(base)) : 0;
}
