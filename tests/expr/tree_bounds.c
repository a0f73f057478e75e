/* Plain interval arithmetic. The product must accept whatever this keeps within 32 bits. */
#include "tree.h"

static int64_t magnitude(Bounds bounds) {
    return PX_MAX(-bounds.low, bounds.high);
}

static Bounds hull(Bounds a, Bounds b) {
    return (Bounds){PX_MIN(a.low, b.low), PX_MAX(a.high, b.high)};
}

/* For operations that only rise or only fall with each operand. */
static Bounds by_corners(Kind kind, Bounds a, Bounds b, Bounds c) {
    Bounds result = {INT64_MAX, INT64_MIN};
    for (uint32_t corner = 0; corner < 8; corner++) {
        const int64_t value = operate(kind, corner & 1 ? a.high : a.low,
                                      corner & 2 ? b.high : b.low, corner & 4 ? c.high : c.low);
        result = hull(result, (Bounds){value, value});
    }
    return result;
}

static Bounds by_bits(Bounds both) {
    int64_t power = 1;
    while (both.high >= power || both.low < -power)
        power *= 2;
    return (Bounds){both.low < 0 ? -power : 0, power - 1};
}

Bounds bounds_of(Kind kind, Bounds a, Bounds b, Bounds c) {
    static const Bounds refused = {INT64_MIN, INT64_MAX};
    switch (kind) {
    case ABS:
        return (Bounds){0, magnitude(a)};
    case NOT:
        return (Bounds){0, 1};
    case CHOICE:
        return hull(b, c);
    case OVER:
        if (b.low > 0 || b.high < 0)
            return by_corners(kind, a, b, c);
        return b.low == 0 ? hull(a, (Bounds){0, 0}) : (Bounds){-magnitude(a), magnitude(a)};
    case MODULO:
        return (Bounds){PX_MAX(PX_MIN(a.low, 0), -magnitude(b)),
                        PX_MIN(PX_MAX(a.high, 0), magnitude(b))};
    case LEFT:
        return b.low < 0 || b.high > 31 ? refused : by_corners(kind, a, b, c);
    case RIGHT:
        return b.low < 0 ? refused : by_corners(kind, a, b, c);
    case BIT_AND:
        return b.low >= 0 ? (Bounds){0, b.high} : by_bits(hull(a, b));
    case BIT_XOR:
    case BIT_OR:
        return by_bits(hull(a, b));
    default:
        return kind >= BELOW && kind <= EITHER ? (Bounds){0, 1} : by_corners(kind, a, b, c);
    }
}
