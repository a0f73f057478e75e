/* Conditions and choices. A condition lies in a register as a mask, which is all ones or zero. */
#include "ops/expr/lowering.h"

static PxForm mask_of_width(uint32_t lane_bytes) {
    return (PxForm)(PX_AS_BYTE_MASK + lane_bytes / 2);
}

/* Comparing a value that is clamped to a byte gives the same answer, if the other value stays off
 * the end that clamping could make equal to it. */
static bool compares_in_bytes(const PxLowering *lowering, const PxExprValue *value) {
    if (px_has_byte_operands(lowering, value))
        return true;
    for (uint32_t i = 0; i < 2 && value->op <= PX_EXPR_AT_MOST; i++)
        if (px_is_byte(lowering, value->operand[1 - i]) &&
            px_within(px_operand_range(lowering, value, 1 - i), (int32_t)i,
                      UINT8_MAX - 1 + (int32_t)i) &&
            px_works_in_bytes(lowering, px_operand_of(lowering, value, i)))
            return true;
    return false;
}

static bool is_step(PxOperand operand, PxStepKind kind) {
    return operand.kind == PX_FROM_STEP && operand.step->kind == kind;
}

/* One step for a mask of bytes that are compared and for what is done with it. The comparison's own
 * step is dropped if nothing else reads it. */
static PxOperand with_comparison(PxLowering *lowering, PxStepKind kind, PxOperand mask, PxOperand c,
                                 PxOperand d) {
    const PxOperand result =
        px_lanewise(lowering, kind, mask.step->operand[0], mask.step->operand[1]);
    result.step->operand[2] = c;
    result.step->operand[3] = d;
    return result;
}

PxOperand px_keep_where(PxLowering *lowering, PxOperand mask, PxOperand a) {
    if (is_step(mask, PX_STEP_ABOVE_8))
        return with_comparison(lowering, PX_STEP_AND_ABOVE_8, mask, a, PX_NOTHING);
    if (is_step(a, PX_STEP_ABOVE_8))
        return with_comparison(lowering, PX_STEP_AND_ABOVE_8, a, mask, PX_NOTHING);
    return px_lanewise(lowering, PX_STEP_AND, mask, a);
}

static PxOperand join_masks(PxLowering *lowering, const PxExprValue *value) {
    const PxOperand a = px_operand_as(lowering, value, 0, PX_AS_BYTE_MASK);
    const PxOperand b = px_operand_as(lowering, value, 1, PX_AS_BYTE_MASK);
    return value->op == PX_EXPR_AND ? px_keep_where(lowering, a, b)
                                    : px_lanewise(lowering, px_bitwise_step(value->op), a, b);
}

static PxOperand invert(PxLowering *lowering, PxOperand mask) {
    return px_lanewise(lowering, PX_STEP_XOR, mask, px_number_in(mask.lane_bytes, -1));
}

static PxOperand compare(PxLowering *lowering, const PxExprValue *value) {
    const bool orders = value->op <= PX_EXPR_AT_MOST;
    PxOperand mask;
    if (compares_in_bytes(lowering, value))
        mask = px_step_on_operands(lowering, value, PX_AS_BYTES,
                                   orders ? PX_STEP_ABOVE_8 : PX_STEP_EQUAL_8, 1);
    else if (px_has_word_operands(lowering, value))
        mask = px_step_on_operands(
            lowering, value, PX_AS_WORDS,
            orders ? px_by_sign(lowering, value, PX_STEP_ABOVE_U16) : PX_STEP_EQUAL_16, 2);
    else
        mask = px_step_on_operands(lowering, value, PX_AS_LONGS,
                                   orders ? PX_STEP_ABOVE_32 : PX_STEP_EQUAL_32, 4);
    return value->op == PX_EXPR_AT_MOST || value->op == PX_EXPR_UNEQUAL ? invert(lowering, mask)
                                                                        : mask;
}

PxOperand px_lower_mask(PxLowering *lowering, uint16_t index, PxForm form) {
    const PxExprValue *value = px_value_at(lowering, index);
    PxOperand *forms = lowering->lowered[index].form;
    PxForm made = PX_AS_BYTE_MASK;
    while (made < PX_FORMS && !px_is_made(lowering, index, made))
        made++;
    if (made == PX_FORMS) {
        PxOperand mask;
        if (px_is_comparison(value->op))
            mask = compare(lowering, value);
        else if (px_is_condition(lowering, value))
            mask = join_masks(lowering, value);
        else
            mask = px_lanewise(lowering, PX_STEP_EQUAL_8,
                               px_lower_value(lowering, index, PX_AS_BYTES), px_number_in(1, 1));
        made = mask_of_width(mask.lane_bytes);
        forms[made] = mask;
    }
    for (; made < form; made++)
        forms[made + 1] =
            px_step_of(lowering, made == PX_AS_BYTE_MASK ? PX_STEP_WIDEN_S8 : PX_STEP_WIDEN_S16,
                       2U * forms[made].lane_bytes, forms[made], PX_NOTHING);
    for (; made > form; made--)
        forms[made - 1] = px_step_of(
            lowering, made == PX_AS_WORD_MASK ? PX_STEP_NARROW_TO_S8 : PX_STEP_NARROW_TO_S16,
            forms[made].lane_bytes / 2U, forms[made], PX_NOTHING);
    return forms[form];
}

PxOperand px_lower_choice(PxLowering *lowering, const PxExprValue *value, PxForm form) {
    const PxOperand a = px_operand_as(lowering, value, 1, form);
    const PxOperand b = px_operand_as(lowering, value, 2, form);
    const PxOperand mask = px_operand_as(lowering, value, 0, mask_of_width(a.lane_bytes));
    if (px_is_lanes(b, 0))
        return px_is_lanes(a, -1) ? mask : px_keep_where(lowering, mask, a);
    if (px_is_lanes(a, 0))
        return px_lanewise(lowering, PX_STEP_CLEAR, b, mask);
    if (px_is_lanes(a, -1))
        return px_lanewise(lowering, PX_STEP_OR, mask, b);
    if (is_step(mask, PX_STEP_ABOVE_8))
        return with_comparison(lowering, PX_STEP_SELECT_ABOVE_8, mask, a, b);
    const PxOperand chosen = px_lanewise(lowering, PX_STEP_SELECT, mask, a);
    chosen.step->operand[2] = b;
    return chosen;
}
