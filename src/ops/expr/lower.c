/* From values to steps. Narrow lanes decide the speed, so each value is computed in the narrowest
 * that its range and its operands allow, and a value that is clamped to a byte uses saturating
 * steps. Values are lowered when an output first needs them, in the form that it needs. */
#include "base/maths.h"
#include "ops/expr/lowering.h"

/* A value that is this far above its leaves is made at once, which bounds the recursion. */
enum { MOST_DEPTH = 16, SMALL_DIVIDEND = (1 << 20) - 1 };

static const PxOperand NOTHING = {PX_NO_OPERAND};

static const PxExprValue *value_at(const PxLowering *lowering, uint16_t index) {
    return &lowering->program->values[index];
}

static PxRange operand_range(const PxLowering *lowering, const PxExprValue *value, uint32_t index) {
    return px_operand_of(lowering, value, index)->range;
}

static bool is_number(const PxExprValue *value, int32_t number) {
    return value->op == PX_EXPR_NUMBER && value->number == number;
}

static PxForm form_of_width(uint32_t lane_bytes) {
    return (PxForm)(PX_AS_BYTES + lane_bytes / 2);
}

static PxForm mask_of_width(uint32_t lane_bytes) {
    return (PxForm)(PX_AS_BYTE_MASK + lane_bytes / 2);
}

PxStep *px_add_step(PxLowering *lowering, PxStepKind kind, uint32_t lane_bytes) {
    PxSteps *steps = lowering->steps;
    PxStep *step = px_graph_alloc(lowering->graph, 1, sizeof *step);
    if (!step)
        return &lowering->spare;
    *step = (PxStep){.previous = steps->last, .kind = kind, .lane_bytes = lane_bytes, .output = -1};
    *(steps->last ? &steps->last->next : &steps->first) = step;
    return steps->last = step;
}

static PxOperand step_of(PxLowering *lowering, PxStepKind kind, uint32_t lane_bytes, PxOperand a,
                         PxOperand b) {
    PxStep *step = px_add_step(lowering, kind, lane_bytes);
    step->operand[0] = a;
    step->operand[1] = b;
    return px_result_of(step);
}

/* A step whose result has the lanes of its operands. */
static PxOperand lanewise(PxLowering *lowering, PxStepKind kind, PxOperand a, PxOperand b) {
    return step_of(lowering, kind, a.lane_bytes, a, b);
}

static PxOperand number_in(uint32_t lane_bytes, int32_t number) {
    const uint32_t lanes = lane_bytes == 1   ? (uint8_t)number * 0x01010101U
                           : lane_bytes == 2 ? (uint16_t)number * 0x10001U
                                             : (uint32_t)number;
    return (PxOperand){PX_FROM_NUMBER, (uint8_t)lane_bytes, .number = (int32_t)lanes};
}

static PxOperand operand_as(PxLowering *lowering, const PxExprValue *value, uint32_t index,
                            PxForm form) {
    return px_lower_value(lowering, value->operand[index], form);
}

/* A step on the value's first two operands, or on its only one. */
static PxOperand apply(PxLowering *lowering, const PxExprValue *value, PxForm form, PxStepKind kind,
                       uint32_t lane_bytes) {
    const PxOperand a = operand_as(lowering, value, 0, form);
    const PxOperand b =
        px_operand_count(value->op) > 1 ? operand_as(lowering, value, 1, form) : NOTHING;
    return step_of(lowering, kind, lane_bytes, a, b);
}

/* ---- Which lanes an operator can work in ---- */

static bool is_byte(const PxLowering *lowering, uint16_t index) {
    return lowering->lane_bytes[index] == 1 && px_fits_byte(value_at(lowering, index)->range);
}

static bool has_byte_operands(const PxLowering *lowering, const PxExprValue *value) {
    return is_byte(lowering, value->operand[0]) && is_byte(lowering, value->operand[1]);
}

static bool both_fit(const PxLowering *lowering, const PxExprValue *value, bool (*fits)(PxRange)) {
    return fits(operand_range(lowering, value, 0)) && fits(operand_range(lowering, value, 1));
}

static bool has_word_operands(const PxLowering *lowering, const PxExprValue *value) {
    return both_fit(lowering, value, px_fits_signed_word) ||
           both_fit(lowering, value, px_fits_unsigned_word);
}

/* Of two steps that are listed as U16 and then S16, the one for the value's operands. */
static PxStepKind by_sign(const PxLowering *lowering, const PxExprValue *value, PxStepKind kind) {
    return (PxStepKind)(kind + !both_fit(lowering, value, px_fits_unsigned_word));
}

static bool is_bitwise(PxOperator op) {
    return op >= PX_EXPR_AND && op <= PX_EXPR_XOR;
}

static PxStepKind bitwise_step(PxOperator op) {
    return (PxStepKind)(PX_STEP_AND + op - PX_EXPR_AND);
}

/* Whether the value is 0 or 1 because it compares, or joins such values. */
static bool is_condition(const PxLowering *lowering, const PxExprValue *value) {
    return px_is_comparison(value->op) ||
           (is_bitwise(value->op) && px_within(operand_range(lowering, value, 0), 0, 1) &&
            px_within(operand_range(lowering, value, 1), 0, 1));
}

static bool is_fixed_shift(const PxLowering *lowering, const PxExprValue *value) {
    return value->op == PX_EXPR_SHR && px_operand_of(lowering, value, 1)->op == PX_EXPR_NUMBER;
}

static bool is_distance(const PxLowering *lowering, const PxExprValue *value) {
    return value->op == PX_EXPR_ABS && px_operand_of(lowering, value, 0)->op == PX_EXPR_SUB;
}

/* Whether its own operator gives the value, clamped to a byte, with no step for narrowing. */
static bool works_in_bytes(const PxLowering *lowering, const PxExprValue *value) {
    if (value->op == PX_EXPR_SAMPLE)
        return lowering->rows->sample_bytes[value->number] == 1;
    if (px_is_linear(lowering, value))
        return px_fits_signed_word(value->range);
    if (is_fixed_shift(lowering, value))
        return px_fits_word(operand_range(lowering, value, 0));
    if (is_distance(lowering, value))
        return has_byte_operands(lowering, px_operand_of(lowering, value, 0));
    if (value->op == PX_EXPR_LOOKUP)
        return px_fits_byte(value->range) && px_fits_byte(operand_range(lowering, value, 0));
    return value->op == PX_EXPR_NUMBER || value->op == PX_EXPR_MIN || value->op == PX_EXPR_MAX ||
           value->op == PX_EXPR_SELECT || is_condition(lowering, value) ||
           (is_bitwise(value->op) && has_byte_operands(lowering, value));
}

/* Whether it gives the value's low 16 bits in 16-bit lanes. */
static bool works_in_words(const PxLowering *lowering, const PxExprValue *value) {
    switch (value->op) {
    case PX_EXPR_SAMPLE:
        return lowering->rows->sample_bytes[value->number] == 2;
    case PX_EXPR_ABS:
        return px_fits_signed_word(operand_range(lowering, value, 0)) ||
               (is_distance(lowering, value) &&
                both_fit(lowering, px_operand_of(lowering, value, 0), px_fits_unsigned_word));
    case PX_EXPR_SHR:
        return is_fixed_shift(lowering, value) && px_fits_word(operand_range(lowering, value, 0));
    case PX_EXPR_DIV:
    case PX_EXPR_MOD: /* -32768 / -1 is the one quotient that does not fit */
        return has_word_operands(lowering, value) &&
               operand_range(lowering, value, 0).low > INT16_MIN;
    case PX_EXPR_MIN:
    case PX_EXPR_MAX:
        return has_word_operands(lowering, value);
    case PX_EXPR_SQRT:
    case PX_EXPR_LOOKUP:
    case PX_EXPR_SHL:
        return false;
    default:
        return !is_condition(lowering, value);
    }
}

static uint8_t own_lane_bytes(const PxLowering *lowering, const PxExprValue *value) {
    if (px_fits_byte(value->range) && works_in_bytes(lowering, value))
        return 1;
    return px_fits_word(value->range) && works_in_words(lowering, value) ? 2 : 4;
}

/* ---- Masks ---- */

/* Comparing a value that is clamped to a byte gives the same answer, if the other value stays off
 * the end that clamping could make equal to it. */
static bool compares_in_bytes(const PxLowering *lowering, const PxExprValue *value) {
    if (has_byte_operands(lowering, value))
        return true;
    for (uint32_t i = 0; i < 2 && value->op <= PX_EXPR_AT_MOST; i++)
        if (is_byte(lowering, value->operand[1 - i]) &&
            px_within(operand_range(lowering, value, 1 - i), (int32_t)i,
                      UINT8_MAX - 1 + (int32_t)i) &&
            works_in_bytes(lowering, px_operand_of(lowering, value, i)))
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
    const PxOperand result = lanewise(lowering, kind, mask.step->operand[0], mask.step->operand[1]);
    result.step->operand[2] = c;
    result.step->operand[3] = d;
    return result;
}

static PxOperand keep_where(PxLowering *lowering, PxOperand mask, PxOperand a) {
    if (is_step(mask, PX_STEP_ABOVE_8))
        return with_comparison(lowering, PX_STEP_AND_ABOVE_8, mask, a, NOTHING);
    if (is_step(a, PX_STEP_ABOVE_8))
        return with_comparison(lowering, PX_STEP_AND_ABOVE_8, a, mask, NOTHING);
    return lanewise(lowering, PX_STEP_AND, mask, a);
}

static PxOperand join_masks(PxLowering *lowering, const PxExprValue *value) {
    const PxOperand a = operand_as(lowering, value, 0, PX_AS_BYTE_MASK);
    const PxOperand b = operand_as(lowering, value, 1, PX_AS_BYTE_MASK);
    return value->op == PX_EXPR_AND ? keep_where(lowering, a, b)
                                    : lanewise(lowering, bitwise_step(value->op), a, b);
}

static PxOperand invert(PxLowering *lowering, PxOperand mask) {
    return lanewise(lowering, PX_STEP_XOR, mask, number_in(mask.lane_bytes, -1));
}

static PxOperand compare(PxLowering *lowering, const PxExprValue *value) {
    const bool orders = value->op <= PX_EXPR_AT_MOST;
    PxOperand mask;
    if (compares_in_bytes(lowering, value))
        mask = apply(lowering, value, PX_AS_BYTES, orders ? PX_STEP_ABOVE_8 : PX_STEP_EQUAL_8, 1);
    else if (has_word_operands(lowering, value))
        mask = apply(lowering, value, PX_AS_WORDS,
                     orders ? by_sign(lowering, value, PX_STEP_ABOVE_U16) : PX_STEP_EQUAL_16, 2);
    else
        mask = apply(lowering, value, PX_AS_LONGS, orders ? PX_STEP_ABOVE_32 : PX_STEP_EQUAL_32, 4);
    return value->op == PX_EXPR_AT_MOST || value->op == PX_EXPR_UNEQUAL ? invert(lowering, mask)
                                                                        : mask;
}

static PxOperand make_mask(PxLowering *lowering, uint16_t index, PxForm form) {
    const PxExprValue *value = value_at(lowering, index);
    PxOperand *forms = lowering->lowered[index].form;
    PxForm made = PX_AS_BYTE_MASK;
    while (made < PX_FORMS && !px_is_made(lowering, index, made))
        made++;
    if (made == PX_FORMS) {
        PxOperand mask;
        if (px_is_comparison(value->op))
            mask = compare(lowering, value);
        else if (is_condition(lowering, value))
            mask = join_masks(lowering, value);
        else
            mask = lanewise(lowering, PX_STEP_EQUAL_8, px_lower_value(lowering, index, PX_AS_BYTES),
                            number_in(1, 1));
        made = mask_of_width(mask.lane_bytes);
        forms[made] = mask;
    }
    for (; made < form; made++)
        forms[made + 1] =
            step_of(lowering, made == PX_AS_BYTE_MASK ? PX_STEP_WIDEN_S8 : PX_STEP_WIDEN_S16,
                    2U * forms[made].lane_bytes, forms[made], NOTHING);
    for (; made > form; made--)
        forms[made - 1] = step_of(
            lowering, made == PX_AS_WORD_MASK ? PX_STEP_NARROW_TO_S8 : PX_STEP_NARROW_TO_S16,
            forms[made].lane_bytes / 2U, forms[made], NOTHING);
    return forms[form];
}

static bool is_lanes(PxOperand operand, int32_t lanes) {
    return operand.kind == PX_FROM_NUMBER && operand.number == lanes;
}

static PxOperand choose(PxLowering *lowering, const PxExprValue *value, PxForm form) {
    const PxOperand a = operand_as(lowering, value, 1, form);
    const PxOperand b = operand_as(lowering, value, 2, form);
    const PxOperand mask = operand_as(lowering, value, 0, mask_of_width(a.lane_bytes));
    if (is_lanes(b, 0))
        return is_lanes(a, -1) ? mask : keep_where(lowering, mask, a);
    if (is_lanes(a, 0))
        return lanewise(lowering, PX_STEP_CLEAR, b, mask);
    if (is_lanes(a, -1))
        return lanewise(lowering, PX_STEP_OR, mask, b);
    if (is_step(mask, PX_STEP_ABOVE_8))
        return with_comparison(lowering, PX_STEP_SELECT_ABOVE_8, mask, a, b);
    const PxOperand chosen = lanewise(lowering, PX_STEP_SELECT, mask, a);
    chosen.step->operand[2] = b;
    return chosen;
}

/* ---- Each operator in each width ---- */

static PxOperand sum(PxLowering *lowering, uint16_t index, uint32_t sum_bytes,
                     uint32_t lane_bytes) {
    const PxExprValue *value = value_at(lowering, index);
    const bool shifts = value->op == PX_EXPR_SHR;
    return px_result_of(px_lower_sum(lowering, shifts ? value->operand[0] : index, !shifts,
                                     shifts ? px_operand_of(lowering, value, 1)->number : 0,
                                     sum_bytes, lane_bytes));
}

static PxOperand look_up(PxLowering *lowering, const PxExprValue *value, bool in_bytes) {
    const int32_t *entries = lowering->program->entries + value->number;
    const uint32_t last = (uint32_t)operand_range(lowering, value, 0).high;
    uint8_t *bytes = in_bytes ? px_graph_alloc(lowering->graph, UINT8_MAX + 1, 1) : NULL;
    for (uint32_t i = 0; bytes && i <= last; i++)
        bytes[i] = (uint8_t)entries[i];
    const PxOperand found = in_bytes ? apply(lowering, value, PX_AS_BYTES, PX_STEP_LOOKUP_8, 1)
                                     : apply(lowering, value, PX_AS_WORDS, PX_STEP_LOOKUP_16, 4);
    found.step->table = in_bytes ? (const void *)bytes : entries;
    found.step->last_index = last;
    return found;
}

/* A multiplier of 16 bits that divides exactly, or NOTHING. It is rounded up, and the excess times
 * the largest dividend must stay below one step of the quotient. */
static PxOperand divide_by_number(PxLowering *lowering, const PxExprValue *value) {
    const PxExprValue *divisor = px_operand_of(lowering, value, 1);
    const PxRange range = operand_range(lowering, value, 0);
    if (divisor->op != PX_EXPR_NUMBER || divisor->number < 2)
        return NOTHING;
    const uint32_t by = (uint32_t)divisor->number;
    const int32_t shift = 31 - __builtin_clz(by - 1);
    const uint32_t one = 1U << (16 + shift), multiplier = (one + by - 1) / by;
    if ((uint32_t)PX_MAX(-range.low, range.high) * (multiplier * by - one) >= one)
        return NOTHING;
    const PxOperand quotient =
        lanewise(lowering, range.low < 0 ? PX_STEP_SCALE_S16 : PX_STEP_SCALE_U16,
                 operand_as(lowering, value, 0, PX_AS_WORDS), number_in(2, (int32_t)multiplier));
    quotient.step->shift = shift;
    return quotient;
}

static PxOperand divide(PxLowering *lowering, const PxExprValue *value, PxForm form) {
    const bool in_words = form == PX_AS_WORDS;
    PxOperand quotient = in_words ? divide_by_number(lowering, value) : NOTHING;
    if (in_words && quotient.kind == PX_NO_OPERAND)
        quotient = apply(lowering, value, form, by_sign(lowering, value, PX_STEP_DIV_U16), 2);
    if (!in_words)
        quotient =
            apply(lowering, value, form,
                  px_within(operand_range(lowering, value, 0), -SMALL_DIVIDEND, SMALL_DIVIDEND)
                      ? PX_STEP_SMALL_DIV_32
                      : PX_STEP_DIV_32,
                  4);
    if (value->op == PX_EXPR_DIV)
        return quotient;
    const PxOperand a = operand_as(lowering, value, 0, form);
    const PxOperand b = operand_as(lowering, value, 1, form);
    const PxOperand taken =
        lanewise(lowering, in_words ? PX_STEP_MUL_16 : PX_STEP_MUL_32, quotient, b);
    const PxOperand rest = lanewise(lowering, in_words ? PX_STEP_SUB_16 : PX_STEP_SUB_32, a, taken);
    const PxRange divisor = operand_range(lowering, value, 1);
    if (divisor.low > 0 || divisor.high < 0)
        return rest;
    const PxOperand is_zero = lanewise(lowering, in_words ? PX_STEP_EQUAL_16 : PX_STEP_EQUAL_32, b,
                                       number_in(b.lane_bytes, 0));
    return lanewise(lowering, PX_STEP_CLEAR, rest, is_zero);
}

static PxOperand compute_bytes(PxLowering *lowering, uint16_t index) {
    const PxExprValue *value = value_at(lowering, index);
    if (value->op == PX_EXPR_SAMPLE)
        return px_samples_at(lowering, value->number, value->dx, value->dy);
    if (is_condition(lowering, value))
        return keep_where(lowering, px_lower_value(lowering, index, PX_AS_BYTE_MASK),
                          number_in(1, 1));
    if (value->op == PX_EXPR_SELECT)
        return choose(lowering, value, PX_AS_BYTES);
    if (value->op == PX_EXPR_LOOKUP)
        return look_up(lowering, value, true);
    if (value->op == PX_EXPR_ABS)
        return apply(lowering, px_operand_of(lowering, value, 0), PX_AS_BYTES, PX_STEP_DISTANCE_8,
                     1);
    if (is_bitwise(value->op))
        return apply(lowering, value, PX_AS_BYTES, bitwise_step(value->op), 1);
    if (value->op == PX_EXPR_MIN || value->op == PX_EXPR_MAX) {
        const bool is_min = value->op == PX_EXPR_MIN;
        if (is_lanes(operand_as(lowering, value, 1, PX_AS_BYTES), is_min ? -1 : 0))
            return operand_as(lowering, value, 0, PX_AS_BYTES);
        return apply(lowering, value, PX_AS_BYTES, is_min ? PX_STEP_MIN_8 : PX_STEP_MAX_8, 1);
    }
    if ((value->op == PX_EXPR_ADD || value->op == PX_EXPR_SUB) &&
        has_byte_operands(lowering, value))
        return apply(lowering, value, PX_AS_BYTES,
                     value->op == PX_EXPR_ADD ? PX_STEP_ADD_8 : PX_STEP_SUB_8, 1);
    if (value->op != PX_EXPR_SHR || !is_byte(lowering, value->operand[0]))
        return sum(lowering, index, 2, 1);
    const PxOperand shifted = apply(lowering, value, PX_AS_BYTES, PX_STEP_SHR_8, 1);
    shifted.step->shift = px_operand_of(lowering, value, 1)->number;
    return shifted;
}

static PxOperand compute_words(PxLowering *lowering, uint16_t index) {
    const PxExprValue *value = value_at(lowering, index);
    if (px_is_linear(lowering, value) || value->op == PX_EXPR_SHR)
        return sum(lowering, index, 2, 2);
    switch (value->op) {
    case PX_EXPR_SAMPLE:
        return px_samples_at(lowering, value->number, value->dx, value->dy);
    case PX_EXPR_X:
    case PX_EXPR_Y:
        return px_result_of(
            px_add_step(lowering, value->op == PX_EXPR_X ? PX_STEP_COLUMN : PX_STEP_ROW, 2));
    case PX_EXPR_ABS:
        if (px_fits_signed_word(operand_range(lowering, value, 0)))
            return apply(lowering, value, PX_AS_WORDS, PX_STEP_ABS_S16, 2);
        return apply(lowering, px_operand_of(lowering, value, 0), PX_AS_WORDS, PX_STEP_DISTANCE_U16,
                     2);
    case PX_EXPR_MUL:
        return has_byte_operands(lowering, value)
                   ? apply(lowering, value, PX_AS_BYTES, PX_STEP_WIDE_MUL_8, 2)
                   : apply(lowering, value, PX_AS_WORDS, PX_STEP_MUL_16, 2);
    case PX_EXPR_DIV:
    case PX_EXPR_MOD:
        return divide(lowering, value, PX_AS_WORDS);
    case PX_EXPR_MIN:
    case PX_EXPR_MAX:
        return apply(
            lowering, value, PX_AS_WORDS,
            by_sign(lowering, value, value->op == PX_EXPR_MIN ? PX_STEP_MIN_U16 : PX_STEP_MAX_U16),
            2);
    case PX_EXPR_SELECT:
        return choose(lowering, value, PX_AS_WORDS);
    default:
        return apply(lowering, value, PX_AS_WORDS, bitwise_step(value->op), 2);
    }
}

static PxOperand compute_longs(PxLowering *lowering, uint16_t index) {
    static const uint8_t steps[] = {
        [PX_EXPR_ABS] = PX_STEP_ABS_32, [PX_EXPR_SQRT] = PX_STEP_SQRT_32,
        [PX_EXPR_MUL] = PX_STEP_MUL_32, [PX_EXPR_SHL] = PX_STEP_SHL_32,
        [PX_EXPR_SHR] = PX_STEP_SHR_32, [PX_EXPR_AND] = PX_STEP_AND,
        [PX_EXPR_OR] = PX_STEP_OR,      [PX_EXPR_XOR] = PX_STEP_XOR,
        [PX_EXPR_MIN] = PX_STEP_MIN_32, [PX_EXPR_MAX] = PX_STEP_MAX_32};
    const PxExprValue *value = value_at(lowering, index);
    if (px_is_linear(lowering, value) || is_fixed_shift(lowering, value))
        return sum(lowering, index, 4, 4);
    if (value->op == PX_EXPR_MUL && has_word_operands(lowering, value))
        return apply(lowering, value, PX_AS_WORDS, by_sign(lowering, value, PX_STEP_WIDE_MUL_U16),
                     4);
    if (value->op == PX_EXPR_DIV || value->op == PX_EXPR_MOD)
        return divide(lowering, value, PX_AS_LONGS);
    if (value->op == PX_EXPR_SELECT)
        return choose(lowering, value, PX_AS_LONGS);
    if (value->op == PX_EXPR_LOOKUP)
        return look_up(lowering, value, false);
    return apply(lowering, value, PX_AS_LONGS, (PxStepKind)steps[value->op], 4);
}

/* ---- Changing form ---- */

static PxOperand convert(PxLowering *lowering, PxStepKind kind, uint32_t lane_bytes,
                         PxOperand from) {
    return step_of(lowering, kind, lane_bytes, from, NOTHING);
}

/* The value, clamped to a signed or an unsigned word, from 32-bit lanes. A sum that nothing else
 * needs narrows in the same step. */
static PxOperand clamp_to_word(PxLowering *lowering, uint16_t index, bool to_signed) {
    const PxExprValue *value = value_at(lowering, index);
    if ((px_is_linear(lowering, value) || is_fixed_shift(lowering, value)) &&
        !px_is_made(lowering, index, PX_AS_LONGS) &&
        (lowering->lowered[index].uses == 1 || px_fits_word(value->range))) {
        const PxOperand words = sum(lowering, index, 4, 2);
        words.step->sum.narrows_unsigned = !to_signed;
        return words;
    }
    return convert(lowering, to_signed ? PX_STEP_NARROW_TO_S16 : PX_STEP_NARROW_TO_U16, 2,
                   px_lower_value(lowering, index, PX_AS_LONGS));
}

static PxOperand make_bytes(PxLowering *lowering, uint16_t index) {
    const PxExprValue *value = value_at(lowering, index);
    if (px_is_costly_curve(lowering, index)) {
        lowering->used_bytes[index] = 1;
        return px_result_of(px_lower_curve(lowering, index));
    }
    const bool is_made_wider =
        px_is_made(lowering, index, PX_AS_LONGS) ||
        (px_is_made(lowering, index, PX_AS_WORDS) && px_fits_word(value->range));
    const bool is_one_step = (value->op == PX_EXPR_ADD || value->op == PX_EXPR_SUB) &&
                             has_byte_operands(lowering, value);
    if (works_in_bytes(lowering, value) &&
        (is_one_step || is_byte(lowering, index) ||
         (!is_made_wider && lowering->lowered[index].uses == 1))) {
        lowering->used_bytes[index] = PX_MAX(lowering->used_bytes[index], (uint8_t)1);
        return compute_bytes(lowering, index);
    }
    PxOperand words = px_fits_word(value->range) ? px_lower_value(lowering, index, PX_AS_WORDS)
                                                 : clamp_to_word(lowering, index, true);
    if (px_fits_word(value->range) && !px_fits_signed_word(value->range))
        words = lanewise(lowering, PX_STEP_MIN_U16, words, number_in(2, UINT8_MAX));
    return convert(lowering, PX_STEP_NARROW_TO_U8, 1, words);
}

/* What a value clamps to 0..65535, as a state's new value does; or the value itself. */
static uint16_t unclamped(const PxLowering *lowering, uint16_t index) {
    const PxExprValue *value = value_at(lowering, index);
    if (value->op == PX_EXPR_MIN && is_number(px_operand_of(lowering, value, 1), UINT16_MAX))
        value = value_at(lowering, index = value->operand[0]);
    if (value->op == PX_EXPR_MAX && is_number(px_operand_of(lowering, value, 1), 0))
        index = value->operand[0];
    return index;
}

static PxOperand make_words(PxLowering *lowering, uint16_t index) {
    const PxExprValue *value = value_at(lowering, index);
    const bool is_sum = (px_is_linear(lowering, value) || is_fixed_shift(lowering, value)) &&
                        !px_is_costly_curve(lowering, index);
    if (is_byte(lowering, index) && (!is_sum || px_is_made(lowering, index, PX_AS_BYTES)))
        return convert(lowering, PX_STEP_WIDEN_U8, 2, px_lower_value(lowering, index, PX_AS_BYTES));
    if (works_in_words(lowering, value) && !px_is_made(lowering, index, PX_AS_LONGS)) {
        lowering->used_bytes[index] = PX_MAX(lowering->used_bytes[index], (uint8_t)2);
        return compute_words(lowering, index);
    }
    if (px_fits_unsigned_word(value->range))
        return clamp_to_word(
            lowering, px_is_made(lowering, index, PX_AS_LONGS) ? index : unclamped(lowering, index),
            false);
    if (px_fits_signed_word(value->range))
        return clamp_to_word(lowering, index, true);
    const PxOperand low =
        lanewise(lowering, PX_STEP_AND, px_lower_value(lowering, index, PX_AS_LONGS),
                 number_in(4, UINT16_MAX));
    return convert(lowering, PX_STEP_NARROW_TO_U16, 2, low);
}

static PxOperand make_longs(PxLowering *lowering, uint16_t index) {
    const PxRange range = value_at(lowering, index)->range;
    if (lowering->lane_bytes[index] == 4)
        return compute_longs(lowering, index);
    return convert(lowering, range.low < 0 ? PX_STEP_WIDEN_S16 : PX_STEP_WIDEN_U16, 4,
                   px_lower_value(lowering, index, PX_AS_WORDS));
}

PxOperand px_lower_value(PxLowering *lowering, uint16_t value, PxForm form) {
    const PxExprValue *own = value_at(lowering, value);
    if (own->op == PX_EXPR_NUMBER)
        return number_in(1U << form % PX_AS_BYTE_MASK, form == PX_AS_BYTES
                                                           ? px_saturate(own->number)
                                                       : form >= PX_AS_BYTE_MASK ? -own->number
                                                                                 : own->number);
    PxOperand *made = &lowering->lowered[value].form[form];
    if (made->kind == PX_NO_OPERAND)
        *made = form == PX_AS_BYTES   ? make_bytes(lowering, value)
                : form == PX_AS_WORDS ? make_words(lowering, value)
                : form == PX_AS_LONGS ? make_longs(lowering, value)
                                      : make_mask(lowering, value, form);
    return *made;
}

/* A chain of sums is taken apart in a loop, so it adds no depth. */
static void make_if_deep(PxLowering *lowering, uint16_t index) {
    const PxExprValue *value = value_at(lowering, index);
    PxLowered *own = &lowering->lowered[index];
    for (uint32_t i = 0; i < px_operand_count(value->op); i++) {
        const PxLowered *operand = &lowering->lowered[value->operand[i]];
        const bool joins = px_is_linear(lowering, value) && operand->uses == 1 &&
                           operand->depth > 0 &&
                           px_is_linear(lowering, px_operand_of(lowering, value, i));
        own->depth = PX_MAX(own->depth, (uint16_t)(operand->depth + !joins));
    }
    if (own->depth < MOST_DEPTH)
        return;
    px_lower_value(lowering, index, form_of_width(lowering->lane_bytes[index]));
    own->depth = 0;
}

void px_expr_lower(PxGraph *graph, const PxProgram *program, const PxExprRows *rows,
                   PxSteps *steps) {
    const uint32_t count = program->count;
    PxLowering lowering = {graph, program, rows, steps, .spare.lane_bytes = 1};
    lowering.lowered = px_graph_alloc(graph, count, sizeof *lowering.lowered);
    lowering.lane_bytes = px_graph_alloc(graph, count, 1);
    lowering.used_bytes = px_graph_alloc(graph, count, 1);
    lowering.parts = px_graph_alloc(graph, count + 1, sizeof *lowering.parts);
    if (graph->out_of_memory)
        return;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < px_operand_count(program->values[i].op); k++)
            lowering.lowered[program->values[i].operand[k]].uses++;
        lowering.lane_bytes[i] = own_lane_bytes(&lowering, &program->values[i]);
        px_trace_curve(&lowering, (uint16_t)i);
        if (px_is_costly_curve(&lowering, (uint16_t)i) && px_fits_byte(program->values[i].range))
            lowering.lane_bytes[i] = 1;
    }
    for (uint32_t plane = 0; plane < PX_EXPR_PLANES; plane++)
        if (program->result[plane] != PX_EXPR_NONE)
            lowering.lowered[program->result[plane]].uses++;
    for (uint32_t i = 0; i < count; i++)
        make_if_deep(&lowering, (uint16_t)i);
    for (uint32_t plane = 0; plane < PX_EXPR_PLANES; plane++) {
        if (program->result[plane] == PX_EXPR_NONE)
            continue;
        const PxOperand result = px_lower_value(&lowering, program->result[plane],
                                                form_of_width(rows->sample_bytes[plane]));
        lanewise(&lowering, PX_STEP_COPY, result, NOTHING).step->output = rows->output[plane];
    }
    for (uint32_t i = 0; i < count; i++)
        if (lowering.used_bytes[i] == 0 || px_is_made(&lowering, (uint16_t)i, PX_AS_LONGS))
            lowering.used_bytes[i] = lowering.lane_bytes[i];
    steps->lane_bytes = lowering.used_bytes;
    if (!graph->out_of_memory)
        px_assign_registers(graph, steps);
}
