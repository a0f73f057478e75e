#include "base/decimal.h"

#include "base/maths.h"

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool read_digits(const char **text, double *value, int32_t *count) {
    const char *start = *text;
    for (; is_digit(**text); ++*text)
        *value = *value * 10 + (**text - '0');
    *count = (int32_t)(*text - start);
    return *count > 0;
}

static double read_sign(const char **text) {
    if (**text != '-' && **text != '+')
        return 1;
    return *(*text)++ == '-' ? -1 : 1;
}

bool px_read_decimal(const char **text, double *number) {
    enum { MOST_DIGITS = 60 };
    const double sign = read_sign(text);
    double digits = 0;
    int32_t whole = 0, decimals = 0;
    read_digits(text, &digits, &whole);
    if (**text == '.') {
        ++*text;
        read_digits(text, &digits, &decimals);
    }
    if (whole + decimals == 0 || whole + decimals > MOST_DIGITS)
        return false;
    if (**text == 'e' || **text == 'E') {
        ++*text;
        const double direction = read_sign(text);
        double exponent = 0;
        if (!read_digits(text, &exponent, &whole) || exponent > MOST_DIGITS)
            return false;
        decimals -= (int32_t)(direction * exponent);
    }
    double scale = 1;
    for (int32_t i = 0; i < PX_MAX(decimals, -decimals); i++)
        scale *= 10;
    *number = sign * (decimals > 0 ? digits / scale : digits * scale);
    return true;
}
