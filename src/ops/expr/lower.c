/* From values to steps. Narrow lanes decide the speed, so each value is computed in the narrowest
 * that its range and its operands allow, and a value that is clamped to a byte uses saturating
 * steps. Values are lowered when an output first needs them, in the form that it needs. */
#include "base/maths.h"
#include "ops/expr/lowering.h"

/* A value that is this far above its leaves is made at once, which bounds the recursion. */
enum { MOST_DEPTH = 16, SMALL_DIVIDEND = (1 << 20) - 1 };

static PxForm form_of_width(uint32_t lane_bytes) {
    return (PxForm)(PX_AS_BYTES + lane_bytes / 2);
}

/* ---- Each operator in each width ---- */

static PxOperand sum(PxLowering *lowering, uint16_t index, uint32_t sum_bytes,
                     uint32_t lane_bytes) {
    const PxExprValue *value = px_value_at(lowering, index);
    const bool shifts = value->op == PX_EXPR_SHR;
    return px_result_of(px_lower_sum(lowering, shifts ? value->operand[0] : index, !shifts,
                                     shifts ? px_operand_of(lowering, value, 1)->number : 0,
                                     sum_bytes, lane_bytes));
}

static PxOperand look_up(PxLowering *lowering, const PxExprValue *value, bool in_bytes) {
    const int32_t *entries = lowering->program->entries + value->number;
    const uint32_t last = (uint32_t)px_operand_range(lowering, value, 0).high;
    uint8_t *bytes = in_bytes ? px_graph_alloc(lowering->graph, UINT8_MAX + 1, 1) : NULL;
    for (uint32_t i = 0; bytes && i <= last; i++)
        bytes[i] = (uint8_t)entries[i];
    const PxOperand found =
        in_bytes ? px_step_on_operands(lowering, value, PX_AS_BYTES, PX_STEP_LOOKUP_8, 1)
                 : px_step_on_operands(lowering, value, PX_AS_WORDS, PX_STEP_LOOKUP_16, 4);
    found.step->table = in_bytes ? (const void *)bytes : entries;
    found.step->last_index = last;
    return found;
}

/* A multiplier of 16 bits that divides exactly, or PX_NOTHING. It is rounded up, and the excess
 * times the largest dividend must stay below one step of the quotient. */
static PxOperand divide_by_number(PxLowering *lowering, const PxExprValue *value) {
    const PxExprValue *divisor = px_operand_of(lowering, value, 1);
    const PxRange range = px_operand_range(lowering, value, 0);
    if (divisor->op != PX_EXPR_NUMBER || divisor->number < 2)
        return PX_NOTHING;
    const uint32_t by = (uint32_t)divisor->number;
    const int32_t shift = 31 - __builtin_clz(by - 1);
    const uint32_t one = 1U << (16 + shift), multiplier = (one + by - 1) / by;
    if ((uint32_t)PX_MAX(-range.low, range.high) * (multiplier * by - one) >= one)
        return PX_NOTHING;
    const PxOperand quotient = px_lanewise(
        lowering, range.low < 0 ? PX_STEP_SCALE_S16 : PX_STEP_SCALE_U16,
        px_operand_as(lowering, value, 0, PX_AS_WORDS), px_number_in(2, (int32_t)multiplier));
    quotient.step->shift = shift;
    return quotient;
}

static PxOperand divide(PxLowering *lowering, const PxExprValue *value, PxForm form) {
    const bool in_words = form == PX_AS_WORDS;
    PxOperand quotient = in_words ? divide_by_number(lowering, value) : PX_NOTHING;
    if (in_words && quotient.kind == PX_NO_OPERAND)
        quotient = px_step_on_operands(lowering, value, form,
                                       px_by_sign(lowering, value, PX_STEP_DIV_U16), 2);
    if (!in_words)
        quotient = px_step_on_operands(
            lowering, value, form,
            px_within(px_operand_range(lowering, value, 0), -SMALL_DIVIDEND, SMALL_DIVIDEND)
                ? PX_STEP_SMALL_DIV_32
                : PX_STEP_DIV_32,
            4);
    if (value->op == PX_EXPR_DIV)
        return quotient;
    const PxOperand a = px_operand_as(lowering, value, 0, form);
    const PxOperand b = px_operand_as(lowering, value, 1, form);
    const PxOperand taken =
        px_lanewise(lowering, in_words ? PX_STEP_MUL_16 : PX_STEP_MUL_32, quotient, b);
    const PxOperand rest =
        px_lanewise(lowering, in_words ? PX_STEP_SUB_16 : PX_STEP_SUB_32, a, taken);
    const PxRange divisor = px_operand_range(lowering, value, 1);
    if (divisor.low > 0 || divisor.high < 0)
        return rest;
    const PxOperand is_zero = px_lanewise(lowering, in_words ? PX_STEP_EQUAL_16 : PX_STEP_EQUAL_32,
                                          b, px_number_in(b.lane_bytes, 0));
    return px_lanewise(lowering, PX_STEP_CLEAR, rest, is_zero);
}

static PxOperand compute_bytes(PxLowering *lowering, uint16_t index) {
    const PxExprValue *value = px_value_at(lowering, index);
    if (value->op == PX_EXPR_SAMPLE)
        return px_samples_at(lowering, value->number, value->dx, value->dy);
    if (px_is_condition(lowering, value))
        return px_keep_where(lowering, px_lower_value(lowering, index, PX_AS_BYTE_MASK),
                             px_number_in(1, 1));
    if (value->op == PX_EXPR_SELECT)
        return px_lower_choice(lowering, value, PX_AS_BYTES);
    if (value->op == PX_EXPR_LOOKUP)
        return look_up(lowering, value, true);
    if (value->op == PX_EXPR_ABS)
        return px_step_on_operands(lowering, px_operand_of(lowering, value, 0), PX_AS_BYTES,
                                   PX_STEP_DISTANCE_8, 1);
    if (px_is_bitwise(value->op))
        return px_step_on_operands(lowering, value, PX_AS_BYTES, px_bitwise_step(value->op), 1);
    if (value->op == PX_EXPR_MIN || value->op == PX_EXPR_MAX) {
        const bool is_min = value->op == PX_EXPR_MIN;
        if (px_is_lanes(px_operand_as(lowering, value, 1, PX_AS_BYTES), is_min ? -1 : 0))
            return px_operand_as(lowering, value, 0, PX_AS_BYTES);
        return px_step_on_operands(lowering, value, PX_AS_BYTES,
                                   is_min ? PX_STEP_MIN_8 : PX_STEP_MAX_8, 1);
    }
    if ((value->op == PX_EXPR_ADD || value->op == PX_EXPR_SUB) &&
        px_has_byte_operands(lowering, value))
        return px_step_on_operands(lowering, value, PX_AS_BYTES,
                                   value->op == PX_EXPR_ADD ? PX_STEP_ADD_8 : PX_STEP_SUB_8, 1);
    if (value->op != PX_EXPR_SHR || !px_is_byte(lowering, value->operand[0]))
        return sum(lowering, index, 2, 1);
    const PxOperand shifted = px_step_on_operands(lowering, value, PX_AS_BYTES, PX_STEP_SHR_8, 1);
    shifted.step->shift = px_operand_of(lowering, value, 1)->number;
    return shifted;
}

static PxOperand compute_words(PxLowering *lowering, uint16_t index) {
    const PxExprValue *value = px_value_at(lowering, index);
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
        if (px_fits_signed_word(px_operand_range(lowering, value, 0)))
            return px_step_on_operands(lowering, value, PX_AS_WORDS, PX_STEP_ABS_S16, 2);
        return px_step_on_operands(lowering, px_operand_of(lowering, value, 0), PX_AS_WORDS,
                                   PX_STEP_DISTANCE_U16, 2);
    case PX_EXPR_MUL:
        return px_has_byte_operands(lowering, value)
                   ? px_step_on_operands(lowering, value, PX_AS_BYTES, PX_STEP_WIDE_MUL_8, 2)
                   : px_step_on_operands(lowering, value, PX_AS_WORDS, PX_STEP_MUL_16, 2);
    case PX_EXPR_DIV:
    case PX_EXPR_MOD:
        return divide(lowering, value, PX_AS_WORDS);
    case PX_EXPR_MIN:
    case PX_EXPR_MAX:
        return px_step_on_operands(
            lowering, value, PX_AS_WORDS,
            px_by_sign(lowering, value,
                       value->op == PX_EXPR_MIN ? PX_STEP_MIN_U16 : PX_STEP_MAX_U16),
            2);
    case PX_EXPR_SELECT:
        return px_lower_choice(lowering, value, PX_AS_WORDS);
    default:
        return px_step_on_operands(lowering, value, PX_AS_WORDS, px_bitwise_step(value->op), 2);
    }
}

static PxOperand compute_longs(PxLowering *lowering, uint16_t index) {
    static const uint8_t steps[] = {
        [PX_EXPR_ABS] = PX_STEP_ABS_32, [PX_EXPR_SQRT] = PX_STEP_SQRT_32,
        [PX_EXPR_MUL] = PX_STEP_MUL_32, [PX_EXPR_SHL] = PX_STEP_SHL_32,
        [PX_EXPR_SHR] = PX_STEP_SHR_32, [PX_EXPR_AND] = PX_STEP_AND,
        [PX_EXPR_OR] = PX_STEP_OR,      [PX_EXPR_XOR] = PX_STEP_XOR,
        [PX_EXPR_MIN] = PX_STEP_MIN_32, [PX_EXPR_MAX] = PX_STEP_MAX_32};
    const PxExprValue *value = px_value_at(lowering, index);
    if (px_is_linear(lowering, value) || px_is_fixed_shift(lowering, value))
        return sum(lowering, index, 4, 4);
    if (value->op == PX_EXPR_MUL && px_has_word_operands(lowering, value))
        return px_step_on_operands(lowering, value, PX_AS_WORDS,
                                   px_by_sign(lowering, value, PX_STEP_WIDE_MUL_U16), 4);
    if (value->op == PX_EXPR_DIV || value->op == PX_EXPR_MOD)
        return divide(lowering, value, PX_AS_LONGS);
    if (value->op == PX_EXPR_SELECT)
        return px_lower_choice(lowering, value, PX_AS_LONGS);
    if (value->op == PX_EXPR_LOOKUP)
        return look_up(lowering, value, false);
    return px_step_on_operands(lowering, value, PX_AS_LONGS, (PxStepKind)steps[value->op], 4);
}

/* ---- Changing form ---- */

static PxOperand convert(PxLowering *lowering, PxStepKind kind, uint32_t lane_bytes,
                         PxOperand from) {
    return px_step_of(lowering, kind, lane_bytes, from, PX_NOTHING);
}

/* The value, clamped to a signed or an unsigned word, from 32-bit lanes. A sum that nothing else
 * needs narrows in the same step. */
static PxOperand clamp_to_word(PxLowering *lowering, uint16_t index, bool to_signed) {
    const PxExprValue *value = px_value_at(lowering, index);
    if ((px_is_linear(lowering, value) || px_is_fixed_shift(lowering, value)) &&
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
    const PxExprValue *value = px_value_at(lowering, index);
    if (px_is_costly_curve(lowering, index)) {
        lowering->used_bytes[index] = 1;
        return px_result_of(px_lower_curve(lowering, index));
    }
    const bool is_made_wider =
        px_is_made(lowering, index, PX_AS_LONGS) ||
        (px_is_made(lowering, index, PX_AS_WORDS) && px_fits_word(value->range));
    const bool is_one_step = (value->op == PX_EXPR_ADD || value->op == PX_EXPR_SUB) &&
                             px_has_byte_operands(lowering, value);
    if (px_works_in_bytes(lowering, value) &&
        (is_one_step || px_is_byte(lowering, index) ||
         (!is_made_wider && lowering->lowered[index].uses == 1))) {
        lowering->used_bytes[index] = PX_MAX(lowering->used_bytes[index], (uint8_t)1);
        return compute_bytes(lowering, index);
    }
    PxOperand words = px_fits_word(value->range) ? px_lower_value(lowering, index, PX_AS_WORDS)
                                                 : clamp_to_word(lowering, index, true);
    if (px_fits_word(value->range) && !px_fits_signed_word(value->range))
        words = px_lanewise(lowering, PX_STEP_MIN_U16, words, px_number_in(2, UINT8_MAX));
    return convert(lowering, PX_STEP_NARROW_TO_U8, 1, words);
}

/* What a value clamps to 0..65535, as a state's new value does; or the value itself. */
static uint16_t unclamped(const PxLowering *lowering, uint16_t index) {
    const PxExprValue *value = px_value_at(lowering, index);
    if (value->op == PX_EXPR_MIN && px_is_number(px_operand_of(lowering, value, 1), UINT16_MAX))
        value = px_value_at(lowering, index = value->operand[0]);
    if (value->op == PX_EXPR_MAX && px_is_number(px_operand_of(lowering, value, 1), 0))
        index = value->operand[0];
    return index;
}

static PxOperand make_words(PxLowering *lowering, uint16_t index) {
    const PxExprValue *value = px_value_at(lowering, index);
    const bool is_sum = (px_is_linear(lowering, value) || px_is_fixed_shift(lowering, value)) &&
                        !px_is_costly_curve(lowering, index);
    if (px_is_byte(lowering, index) && (!is_sum || px_is_made(lowering, index, PX_AS_BYTES)))
        return convert(lowering, PX_STEP_WIDEN_U8, 2, px_lower_value(lowering, index, PX_AS_BYTES));
    if (px_works_in_words(lowering, value) && !px_is_made(lowering, index, PX_AS_LONGS)) {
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
        px_lanewise(lowering, PX_STEP_AND, px_lower_value(lowering, index, PX_AS_LONGS),
                    px_number_in(4, UINT16_MAX));
    return convert(lowering, PX_STEP_NARROW_TO_U16, 2, low);
}

static PxOperand make_longs(PxLowering *lowering, uint16_t index) {
    const PxRange range = px_value_at(lowering, index)->range;
    if (lowering->lane_bytes[index] == 4)
        return compute_longs(lowering, index);
    return convert(lowering, range.low < 0 ? PX_STEP_WIDEN_S16 : PX_STEP_WIDEN_U16, 4,
                   px_lower_value(lowering, index, PX_AS_WORDS));
}

PxOperand px_lower_value(PxLowering *lowering, uint16_t value, PxForm form) {
    const PxExprValue *own = px_value_at(lowering, value);
    if (own->op == PX_EXPR_NUMBER)
        return px_number_in(1U << form % PX_AS_BYTE_MASK, form == PX_AS_BYTES
                                                              ? px_saturate(own->number)
                                                          : form >= PX_AS_BYTE_MASK ? -own->number
                                                                                    : own->number);
    PxOperand *made = &lowering->lowered[value].form[form];
    if (made->kind == PX_NO_OPERAND)
        *made = form == PX_AS_BYTES   ? make_bytes(lowering, value)
                : form == PX_AS_WORDS ? make_words(lowering, value)
                : form == PX_AS_LONGS ? make_longs(lowering, value)
                                      : px_lower_mask(lowering, value, form);
    return *made;
}

/* A chain of sums is taken apart in a loop, so it adds no depth. */
static void make_if_deep(PxLowering *lowering, uint16_t index) {
    const PxExprValue *value = px_value_at(lowering, index);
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
        lowering.lane_bytes[i] = px_own_lane_bytes(&lowering, &program->values[i]);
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
        px_lanewise(&lowering, PX_STEP_COPY, result, PX_NOTHING).step->output = rows->output[plane];
    }
    for (uint32_t i = 0; i < count; i++)
        if (lowering.used_bytes[i] == 0 || px_is_made(&lowering, (uint16_t)i, PX_AS_LONGS))
            lowering.used_bytes[i] = lowering.lane_bytes[i];
    steps->lane_bytes = lowering.used_bytes;
    if (!graph->out_of_memory)
        px_assign_registers(graph, steps);
}
