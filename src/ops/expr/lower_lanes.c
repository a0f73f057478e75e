/* Which lanes an operator can work in, given the ranges of its value and operands. */
#include "ops/expr/lowering.h"

bool px_is_byte(const PxLowering *lowering, uint16_t index) {
    return lowering->lane_bytes[index] == 1 && px_fits_byte(px_value_at(lowering, index)->range);
}

bool px_has_byte_operands(const PxLowering *lowering, const PxExprValue *value) {
    return px_is_byte(lowering, value->operand[0]) && px_is_byte(lowering, value->operand[1]);
}

static bool both_fit(const PxLowering *lowering, const PxExprValue *value, bool (*fits)(PxRange)) {
    return fits(px_operand_range(lowering, value, 0)) && fits(px_operand_range(lowering, value, 1));
}

bool px_has_word_operands(const PxLowering *lowering, const PxExprValue *value) {
    return both_fit(lowering, value, px_fits_signed_word) ||
           both_fit(lowering, value, px_fits_unsigned_word);
}

PxStepKind px_by_sign(const PxLowering *lowering, const PxExprValue *value, PxStepKind kind) {
    return (PxStepKind)(kind + !both_fit(lowering, value, px_fits_unsigned_word));
}

bool px_is_condition(const PxLowering *lowering, const PxExprValue *value) {
    return px_is_comparison(value->op) ||
           (px_is_bitwise(value->op) && px_within(px_operand_range(lowering, value, 0), 0, 1) &&
            px_within(px_operand_range(lowering, value, 1), 0, 1));
}

static bool is_distance(const PxLowering *lowering, const PxExprValue *value) {
    return value->op == PX_EXPR_ABS && px_operand_of(lowering, value, 0)->op == PX_EXPR_SUB;
}

bool px_works_in_bytes(const PxLowering *lowering, const PxExprValue *value) {
    if (value->op == PX_EXPR_SAMPLE)
        return lowering->rows->sample_bytes[value->number] == 1;
    if (px_is_linear(lowering, value))
        return px_fits_signed_word(value->range);
    if (px_is_fixed_shift(lowering, value))
        return px_fits_word(px_operand_range(lowering, value, 0));
    if (is_distance(lowering, value))
        return px_has_byte_operands(lowering, px_operand_of(lowering, value, 0));
    if (value->op == PX_EXPR_LOOKUP)
        return px_fits_byte(value->range) && px_fits_byte(px_operand_range(lowering, value, 0));
    return value->op == PX_EXPR_NUMBER || value->op == PX_EXPR_MIN || value->op == PX_EXPR_MAX ||
           value->op == PX_EXPR_SELECT || px_is_condition(lowering, value) ||
           (px_is_bitwise(value->op) && px_has_byte_operands(lowering, value));
}

bool px_works_in_words(const PxLowering *lowering, const PxExprValue *value) {
    switch (value->op) {
    case PX_EXPR_SAMPLE:
        return lowering->rows->sample_bytes[value->number] == 2;
    case PX_EXPR_ABS:
        return px_fits_signed_word(px_operand_range(lowering, value, 0)) ||
               (is_distance(lowering, value) &&
                both_fit(lowering, px_operand_of(lowering, value, 0), px_fits_unsigned_word));
    case PX_EXPR_SHR:
        return px_is_fixed_shift(lowering, value) &&
               px_fits_word(px_operand_range(lowering, value, 0));
    case PX_EXPR_DIV:
    case PX_EXPR_MOD: /* -32768 / -1 is the one quotient that does not fit */
        return px_has_word_operands(lowering, value) &&
               px_operand_range(lowering, value, 0).low > INT16_MIN;
    case PX_EXPR_MIN:
    case PX_EXPR_MAX:
        return px_has_word_operands(lowering, value);
    case PX_EXPR_SQRT:
    case PX_EXPR_LOOKUP:
    case PX_EXPR_SHL:
        return false;
    default:
        return !px_is_condition(lowering, value);
    }
}

uint8_t px_own_lane_bytes(const PxLowering *lowering, const PxExprValue *value) {
    if (px_fits_byte(value->range) && px_works_in_bytes(lowering, value))
        return 1;
    return px_fits_word(value->range) && px_works_in_words(lowering, value) ? 2 : 4;
}
