#include "plan/size_formula.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/decimal.h"
#include "base/maths.h"
#include "base/names.h"
#include "base/status.h"

enum { MOST_DEPTH = 16, LARGEST = 1 << 30 };
enum { IW, IH, OW, OH, ASPECT, VARIABLES };
enum { TRUNC, FLOOR, CEIL, ROUND, MIN, MAX, GT, GTE, LT, LTE, EQ, IF };

/* A value that is not known yet, or that no number stands for, is NaN. */
typedef struct Reader {
    const char *next;
    const double *variables;
    uint32_t depth;
    bool failed;
} Reader;

static bool take(Reader *reader, char letter) {
    reader->next += strspn(reader->next, " ");
    const bool found = *reader->next == letter;
    reader->next += found;
    return found;
}

static double whole(double value, int32_t how) {
    if (!(px_abs(value) < LARGEST))
        return NAN;
    if (how == FLOOR || how == CEIL)
        return how == FLOOR ? px_floor(value) : px_ceil(value);
    return (int32_t)(how == TRUNC ? value : value + (value < 0 ? -0.5 : 0.5));
}

/* The nearest whole number; the even one of two. */
static double nearest_even(double value) {
    const double nearest = whole(value, ROUND);
    return px_abs(nearest - value) == 0.5 ? 2 * whole(value / 2, ROUND) : nearest;
}

static double read_sum(Reader *reader);

static double read_call(Reader *reader, int32_t function) {
    const int32_t count = function < MIN ? 1 : function < IF ? 2 : 3;
    double values[3] = {0};
    for (int32_t i = 0; i < count; i++) {
        reader->failed |= !take(reader, i == 0 ? '(' : ',');
        values[i] = read_sum(reader);
    }
    reader->failed |= !take(reader, ')');
    const double a = values[0], b = values[1];
    if (count == 1)
        return whole(a, function);
    if (isnan(a) || (function != IF && isnan(b)))
        return NAN;
    if (function == IF)
        return values[a != 0 ? 1 : 2];
    if (function <= MAX)
        return (a < b) == (function == MIN) ? a : b;
    if (a == b)
        return function != GT && function != LT;
    return function != EQ && (a > b) == (function <= GTE);
}

static double read_name(Reader *reader) {
    char name[8];
    const size_t length = strspn(reader->next, "abcdefghijklmnopqrstuvwxyz_");
    (void)snprintf(name, sizeof name, "%.*s", (int)PX_MIN(length, sizeof name), reader->next);
    reader->next += length;
    const int32_t variable = px_find_word(name, "iw ih ow oh a in_w in_h out_w out_h");
    if (variable >= 0)
        return reader->variables[variable % VARIABLES];
    const int32_t function =
        px_find_word(name, "trunc floor ceil round min max gt gte lt lte eq if");
    reader->failed |= function < 0;
    return read_call(reader, function);
}

static double read_factor(Reader *reader) {
    double value = 0;
    reader->failed |= reader->depth == MOST_DEPTH;
    if (reader->failed)
        return 0;
    reader->depth++;
    if (take(reader, '-')) {
        value = -read_factor(reader);
    } else if (take(reader, '(')) {
        value = read_sum(reader);
        reader->failed |= !take(reader, ')');
    } else if (!px_read_decimal(&reader->next, &value)) {
        value = read_name(reader);
    }
    reader->depth--;
    return value;
}

static double read_product(Reader *reader) {
    for (double value = read_factor(reader);;) {
        if (take(reader, '*')) {
            value *= read_factor(reader);
        } else if (take(reader, '/')) {
            const double divisor = read_factor(reader);
            value = divisor != 0 ? value / divisor : (double)NAN;
        } else {
            return value;
        }
    }
}

static double read_sum(Reader *reader) {
    for (double value = read_product(reader);;) {
        if (take(reader, '+'))
            value += read_product(reader);
        else if (take(reader, '-'))
            value -= read_product(reader);
        else
            return value;
    }
}

static pxl_status evaluate(const char *text, const double *variables, double *value) {
    Reader reader = {text, variables};
    *value = read_sum(&reader);
    if (!reader.failed && *reader.next == '\0')
        return PXL_OK;
    return px_fail(PXL_ERROR_USAGE,
                   "cannot read '%.60s'; a formula takes numbers, iw, ih, ow, oh, a, + - * /, "
                   "brackets %d deep, trunc, floor, ceil, round, min, max, if, eq, gt and lt",
                   text, MOST_DEPTH - 1);
}

pxl_status px_formula_check(const PxSizeFormula *formula) {
    double value = 0;
    for (size_t i = 0; i < PX_GEOMETRY_VALUES && formula->part[i]; i++)
        PX_TRY(evaluate(formula->part[i], (const double[VARIABLES]){0}, &value));
    return PXL_OK;
}

/* The multiple of `unit` that is nearest to the side which keeps the aspect. */
static int64_t follow(const int64_t size[2], const int64_t frame[2], size_t side, int64_t unit) {
    const int64_t divisor = frame[1 - side] * unit;
    return PX_MAX((size[1 - side] * frame[side] + divisor / 2) / divisor, 1) * unit;
}

/* FFmpeg's rules: 0 is the frame's own side, and -N follows the other in multiples of N. */
static void settle_scale(const PxSizeFormula *formula, const int64_t frame[2], int64_t size[2]) {
    const bool both_follow = size[0] < 0 && size[1] < 0;
    for (size_t side = 0; side < 2; side++)
        if (size[side] == 0 || both_follow)
            size[side] = frame[side];
    for (size_t side = 0; side < 2; side++)
        if (size[side] < 0)
            size[side] = size[side] == -1 && formula->aspect == PX_ASPECT_FREE
                             ? 0
                             : follow(size, frame, side, -size[side]);
    if (formula->aspect == PX_ASPECT_FREE)
        return;
    const int64_t kept[2] = {follow(size, frame, 0, 1), follow(size, frame, 1, 1)};
    const int64_t unit = formula->divisible_by;
    for (size_t side = 0; side < 2; side++) {
        const int64_t most = formula->aspect == PX_ASPECT_DECREASE
                                 ? PX_MIN(size[side], kept[side])
                                 : PX_MAX(size[side], kept[side]) + unit - 1;
        size[side] = PX_MAX(most / unit, 1) * unit;
    }
}

pxl_status px_formula_solve(const PxSizeFormula *formula, uint32_t width, uint32_t height,
                            char text[PX_GEOMETRY_BYTES]) {
    /* The width comes twice, since it may depend on the height. */
    static const uint8_t order[] = {PX_WIDTH, PX_HEIGHT, PX_WIDTH, PX_LEFT, PX_TOP};
    double variables[VARIABLES] = {width, height, NAN, NAN, (double)width / height};
    const bool is_crop = formula->part[PX_LEFT] != NULL;
    int64_t found[PX_GEOMETRY_VALUES] = {0};
    for (size_t i = 0; i < PX_COUNT(order) && formula->part[order[i]]; i++) {
        const size_t part = order[i];
        double value = 0;
        PX_TRY(evaluate(formula->part[part], variables, &value));
        value = is_crop ? nearest_even(value) : whole(value, TRUNC);
        if (part <= PX_HEIGHT)
            variables[OW + part] = value;
        if (px_abs(value) <= PXL_MAX_SIDE)
            found[part] = (int32_t)value;
        else if (i > 0)
            return px_fail(PXL_ERROR_USAGE, "'%.60s' gives no number within %d for a %ux%u frame",
                           formula->part[part], PXL_MAX_SIDE, width, height);
    }
    if (!is_crop)
        settle_scale(formula, (const int64_t[]){width, height}, found);
    (void)snprintf(text, PX_GEOMETRY_BYTES, is_crop ? "%lldx%lld%+d%+d" : "%lldx%lld",
                   (long long)found[PX_WIDTH], (long long)found[PX_HEIGHT], (int)found[PX_LEFT],
                   (int)found[PX_TOP]);
    return PXL_OK;
}

bool px_same_formula(const PxSizeFormula *a, const PxSizeFormula *b) {
    bool same = a->aspect == b->aspect && a->divisible_by == b->divisible_by;
    for (size_t i = 0; same && i < PX_GEOMETRY_VALUES; i++)
        same = a->part[i] && b->part[i] ? strcmp(a->part[i], b->part[i]) == 0
                                        : a->part[i] == b->part[i];
    return same;
}
