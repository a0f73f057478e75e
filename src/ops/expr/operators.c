/* What each operator gives, for numbers and for ranges. */
#include <inttypes.h>

#include "base/maths.h"
#include "ops/expr/program.h"

static int32_t square_root(int32_t value) {
    int32_t root = 0;
    for (int32_t bit = 1 << 15; bit > 0; bit >>= 1)
        if ((int64_t)(root + bit) * (root + bit) <= value)
            root += bit;
    return root;
}

int32_t px_expr_apply(PxOperator op, int32_t a, int32_t b, int32_t c) {
    switch (op) {
    case PX_EXPR_ABS:
        return a < 0 ? -a : a;
    case PX_EXPR_SQRT:
        return square_root(a);
    case PX_EXPR_ADD:
        return a + b;
    case PX_EXPR_SUB:
        return a - b;
    case PX_EXPR_MUL:
        return a * b;
    case PX_EXPR_DIV:
        return b == 0 ? 0 : a / b;
    case PX_EXPR_MOD:
        return b == 0 || b == -1 ? 0 : a % b;
    case PX_EXPR_SHL:
        return (int32_t)((uint32_t)a << PX_MIN(b, 31));
    case PX_EXPR_SHR:
        return a >> PX_MIN(b, 31);
    case PX_EXPR_AND:
        return a & b;
    case PX_EXPR_OR:
        return a | b;
    case PX_EXPR_XOR:
        return a ^ b;
    case PX_EXPR_MIN:
        return PX_MIN(a, b);
    case PX_EXPR_MAX:
        return PX_MAX(a, b);
    case PX_EXPR_ABOVE:
        return a > b;
    case PX_EXPR_AT_MOST:
        return a <= b;
    case PX_EXPR_EQUAL:
        return a == b;
    case PX_EXPR_UNEQUAL:
        return a != b;
    default:
        return a != 0 ? b : c;
    }
}

/* A range that may not fit 32 bits. */
typedef struct Wide {
    int64_t low, high;
} Wide;

static const Wide EMPTY = {INT64_MAX, INT64_MIN};

static Wide including(Wide range, int64_t value) {
    return (Wide){PX_MIN(range.low, value), PX_MAX(range.high, value)};
}

static int64_t largest_magnitude(PxRange a) {
    return PX_MAX(-(int64_t)a.low, (int64_t)a.high);
}

/* These operators only rise or only fall along each operand, so their extremes are at the corners.
 * A divisor must not reach across zero. */
static Wide with_corners(Wide range, PxOperator op, PxRange a, PxRange b) {
    for (uint32_t corner = 0; corner < 4 && b.low <= b.high; corner++) {
        const int64_t left = corner & 1 ? a.high : a.low, right = corner & 2 ? b.high : b.low;
        int64_t result = left * right;
        if (op == PX_EXPR_DIV)
            result = left / right;
        else if (op == PX_EXPR_SHL)
            result = left * (INT64_C(1) << PX_MIN(right, 32));
        else if (op == PX_EXPR_SHR)
            result = left >> PX_MIN(right, 31);
        else if (op != PX_EXPR_MUL)
            result = px_expr_apply(op, (int32_t)left, (int32_t)right, 0);
        range = including(range, result);
    }
    return range;
}

static Wide bound_magnitude(PxRange a) {
    const int64_t least = a.low > 0 ? a.low : PX_MAX(-(int64_t)a.high, 0);
    return (Wide){least, largest_magnitude(a)};
}

static Wide bound_quotient(PxRange a, PxRange b) {
    Wide range = b.low <= 0 && b.high >= 0 ? including(EMPTY, 0) : EMPTY;
    range = with_corners(range, PX_EXPR_DIV, a, (PxRange){b.low, PX_MIN(b.high, -1)});
    return with_corners(range, PX_EXPR_DIV, a, (PxRange){PX_MAX(b.low, 1), b.high});
}

static Wide bound_remainder(PxRange a, PxRange b) {
    const int64_t most = PX_MAX(largest_magnitude(b) - 1, 0);
    return including((Wide){PX_MAX(a.low, -most), PX_MIN(a.high, most)}, 0);
}

static Wide bound_bits(PxOperator op, PxRange a, PxRange b) {
    if (op == PX_EXPR_AND && (a.low >= 0 || b.low >= 0))
        return (Wide){0, PX_MIN(a.low >= 0 ? a.high : INT32_MAX, b.low >= 0 ? b.high : INT32_MAX)};
    const int64_t low = PX_MIN(a.low, b.low), high = PX_MAX(a.high, b.high);
    int64_t size = 1;
    while (size <= high || -size > low)
        size *= 2;
    return (Wide){low < 0 ? -size : 0, size - 1};
}

static Wide bound_choice(PxRange condition, PxRange a, PxRange b) {
    Wide range = EMPTY;
    if (condition.low != 0 || condition.high != 0)
        range = (Wide){a.low, a.high};
    if (condition.low <= 0 && condition.high >= 0)
        range = including(including(range, b.low), b.high);
    return range;
}

static Wide bound(PxOperator op, const PxRange operands[3], bool is_square) {
    const PxRange a = operands[0], b = operands[1];
    switch (op) {
    case PX_EXPR_ABS:
        return bound_magnitude(a);
    case PX_EXPR_SQRT:
        return (Wide){square_root(a.low), square_root(a.high)};
    case PX_EXPR_ADD:
        return (Wide){(int64_t)a.low + b.low, (int64_t)a.high + b.high};
    case PX_EXPR_SUB:
        return (Wide){(int64_t)a.low - b.high, (int64_t)a.high - b.low};
    case PX_EXPR_DIV:
        return bound_quotient(a, b);
    case PX_EXPR_MOD:
        return bound_remainder(a, b);
    case PX_EXPR_AND:
    case PX_EXPR_OR:
    case PX_EXPR_XOR:
        return bound_bits(op, a, b);
    case PX_EXPR_EQUAL:
    case PX_EXPR_UNEQUAL:
        if (a.high < b.low || b.high < a.low)
            return including(EMPTY, op == PX_EXPR_UNEQUAL);
        return (Wide){0, 1};
    case PX_EXPR_SELECT:
        return bound_choice(a, b, operands[2]);
    default:
        if (is_square) {
            const Wide root = bound_magnitude(a);
            return (Wide){root.low * root.low, root.high * root.high};
        }
        return with_corners(EMPTY, op, a, b);
    }
}

pxl_status px_expr_bound(const char *text, PxExprValue *value, const PxRange operands[3]) {
    if ((value->op == PX_EXPR_SHL || value->op == PX_EXPR_SHR) && operands[1].low < 0)
        return px_expr_fail(PXL_ERROR_USAGE, text, value->span.start,
                            "the count in '%s' can be %" PRId32 ", and a shift needs 0 or more; "
                            "write max(count, 0)",
                            px_expr_quote(text, value->span).text, operands[1].low);
    const bool is_square = value->op == PX_EXPR_MUL && value->operand[0] != PX_EXPR_NONE &&
                           value->operand[0] == value->operand[1];
    const Wide range = bound(value->op, operands, is_square);
    if (range.low < INT32_MIN || range.high > INT32_MAX)
        return px_expr_fail(PXL_ERROR_USAGE, text, value->span.start,
                            "'%s' can reach %" PRId64 ", which is past 32 signed bits; divide or "
                            "shift earlier, or bound an operand with clamp()",
                            px_expr_quote(text, value->span).text,
                            range.high > INT32_MAX ? range.high : range.low);
    value->range = (PxRange){(int32_t)range.low, (int32_t)range.high};
    bool is_known = true;
    for (uint32_t i = 0; i < px_operand_count(value->op); i++)
        is_known &= operands[i].low == operands[i].high;
    if (is_known)
        value->range.low = value->range.high =
            px_expr_apply(value->op, operands[0].low, operands[1].low, operands[2].low);
    return PXL_OK;
}
