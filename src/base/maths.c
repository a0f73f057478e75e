#include "base/maths.h"

#include <string.h>

static const double LN2 = 0.6931471805599453;
static const double PI = 3.141592653589793;

double px_log(double value) {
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

double px_exp(double power) {
    int32_t octaves = px_round(power / LN2);
    const double rest = power - octaves * LN2;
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
    return base > 0 ? px_exp(exponent * px_log(base)) : 0;
}

/* Newton's method on 1 / sqrt(value), which needs no division. Halving and negating the exponent
 * gives a first guess that is within 9%. */
double px_sqrt(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits = (UINT64_C(3 * 1023) << 51) - (bits << 1 >> 2);
    double inverse = 0;
    memcpy(&inverse, &bits, sizeof bits);
    for (int32_t step = 0; step < 4; step++)
        inverse *= 1.5 - 0.5 * value * inverse * inverse;
    return value * inverse;
}

double px_atan(double value) {
    static const double terms[] = {1.0 / 27, 1.0 / 25, 1.0 / 23, 1.0 / 21, 1.0 / 19,
                                   1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11, 1.0 / 9,
                                   1.0 / 7,  1.0 / 5,  1.0 / 3,  1};
    /* z is the tangent from the nearest eighth of a turn, so |z| <= 0.42. */
    const int32_t eighths = (value > 0.4142) + (value > 2.4142);
    const double z = eighths == 0 ? value : eighths == 1 ? (value - 1) / (value + 1) : -1 / value;
    double series = 0;
    for (size_t i = 0; i < PX_COUNT(terms); i++)
        series = terms[i] - series * (z * z);
    return eighths * (PI / 4) + z * series;
}

double px_sin_degrees(double degrees) {
    const int32_t quarters = px_round(degrees / 90);
    const double rest = (degrees - 90.0 * quarters) * (PI / 180);
    /* An odd quarter takes the cosine's series. */
    double series = 1;
    for (int32_t power = 17 - (quarters & 1); power > 1; power -= 2)
        series = 1 - series * rest * rest / (power * (power - 1));
    return (quarters & 2 ? -series : series) * (quarters & 1 ? 1 : rest);
}
