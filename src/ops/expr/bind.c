#include "ops/expr/bind.h"

#include "base/maths.h"

/* The most that one value turns into: a lookup whose index is clamped at both ends. */
enum { GROWTH = 5 };

typedef struct Binder {
    const PxExprFacts *facts;
    PxProgram *to;
    PxTextSpan span; /* of the value in hand */
    pxl_status status;
} Binder;

static const PxExprValue *at(const Binder *binder, uint16_t index) {
    return &binder->to->values[index];
}

static PxRange range_of(const Binder *binder, uint16_t index) {
    return at(binder, index)->range;
}

static bool is_number(const Binder *binder, uint16_t index) {
    return at(binder, index)->op == PX_EXPR_NUMBER;
}

static bool is_truth(const Binder *binder, uint16_t index) {
    return px_within(range_of(binder, index), 0, 1);
}

static bool is_same(const PxExprValue *a, const PxExprValue *b) {
    return a->op == b->op && a->number == b->number && a->operand[0] == b->operand[0] &&
           a->operand[1] == b->operand[1] && a->operand[2] == b->operand[2] && a->dx == b->dx &&
           a->dy == b->dy;
}

/* A value that can be only one number becomes that number. Equal values become one. */
static uint16_t add(Binder *binder, PxExprValue value) {
    PxProgram *to = binder->to;
    if (value.range.low == value.range.high)
        value = (PxExprValue){PX_EXPR_NUMBER, .number = value.range.low, .range = value.range};
    value.span = binder->span;
    for (uint32_t i = 0; i < to->count; i++)
        if (is_same(&to->values[i], &value))
            return (uint16_t)i;
    to->values[to->count] = value;
    return (uint16_t)to->count++;
}

static uint16_t number(Binder *binder, int32_t value) {
    return add(binder, (PxExprValue){PX_EXPR_NUMBER, .range = {value, value}});
}

static uint16_t operate(Binder *binder, PxOperator op, uint16_t a, uint16_t b, uint16_t c);

static uint16_t with_number(Binder *binder, PxOperator op, uint16_t a, int32_t b) {
    return operate(binder, op, a, number(binder, b), 0);
}

static uint16_t clamped(Binder *binder, uint16_t a, int32_t highest) {
    return with_number(binder, PX_EXPR_MIN, with_number(binder, PX_EXPR_MAX, a, 0), highest);
}

static bool is_power_of_two(int32_t value) {
    return value > 0 && (value & (value - 1)) == 0;
}

/* A simpler form of `a op k`, or PX_EXPR_NONE. */
static uint16_t simplify_with_number(Binder *binder, PxOperator op, uint16_t a, int32_t k) {
    const PxRange range = range_of(binder, a);
    switch (op) {
    case PX_EXPR_ADD:
    case PX_EXPR_SUB:
        if (k < 0 && k > INT32_MIN)
            return with_number(binder, op == PX_EXPR_ADD ? PX_EXPR_SUB : PX_EXPR_ADD, a, -k);
        return k == 0 ? a : PX_EXPR_NONE;
    case PX_EXPR_MUL:
        return k == 1 ? a : PX_EXPR_NONE;
    case PX_EXPR_DIV:
        if (is_power_of_two(k) && (range.low >= 0 || k == 1))
            return with_number(binder, PX_EXPR_SHR, a, __builtin_ctz((uint32_t)k));
        return PX_EXPR_NONE;
    case PX_EXPR_MOD:
        return is_power_of_two(k) && range.low >= 0 ? with_number(binder, PX_EXPR_AND, a, k - 1)
                                                    : PX_EXPR_NONE;
    case PX_EXPR_SHL:
        return k < 31 ? with_number(binder, PX_EXPR_MUL, a, 1 << k) : PX_EXPR_NONE;
    case PX_EXPR_AND:
        return k < INT32_MAX && is_power_of_two(k + 1) && px_within(range, 0, k) ? a : PX_EXPR_NONE;
    case PX_EXPR_SHR:
    case PX_EXPR_OR:
    case PX_EXPR_XOR:
        return k == 0 ? a : PX_EXPR_NONE;
    case PX_EXPR_UNEQUAL:
        return k == 0 && is_truth(binder, a) ? a : PX_EXPR_NONE;
    case PX_EXPR_AT_MOST:
        return operate(binder, PX_EXPR_ABOVE, number(binder, k + 1), a, 0);
    default:
        return PX_EXPR_NONE;
    }
}

static uint16_t simplify_choice(Binder *binder, uint16_t condition, uint16_t a, uint16_t b) {
    const PxExprValue *test = at(binder, condition);
    if (test->op == PX_EXPR_NUMBER || a == b)
        return test->number != 0 ? a : b;
    /* These two are the negations of the comparisons that vector code has. */
    if (test->op == PX_EXPR_AT_MOST || test->op == PX_EXPR_UNEQUAL) {
        const PxOperator opposite = test->op == PX_EXPR_AT_MOST ? PX_EXPR_ABOVE : PX_EXPR_EQUAL;
        condition = operate(binder, opposite, test->operand[0], test->operand[1], 0);
        return operate(binder, PX_EXPR_SELECT, condition, b, a);
    }
    if (is_truth(binder, condition))
        return PX_EXPR_NONE;
    return operate(binder, PX_EXPR_SELECT, with_number(binder, PX_EXPR_EQUAL, condition, 0), b, a);
}

static bool commutes(PxOperator op) {
    return op == PX_EXPR_ADD || op == PX_EXPR_MUL || (op >= PX_EXPR_AND && op <= PX_EXPR_MAX) ||
           op == PX_EXPR_EQUAL || op == PX_EXPR_UNEQUAL;
}

/* A simpler form of a value that is more than one number, or PX_EXPR_NONE. */
static uint16_t simplify(Binder *binder, PxOperator op, uint16_t a, uint16_t b, uint16_t c) {
    const PxRange left = range_of(binder, a), right = range_of(binder, b);
    if (op == PX_EXPR_SELECT)
        return simplify_choice(binder, a, b, c);
    if (op == PX_EXPR_ABS)
        return left.low >= 0 ? a : PX_EXPR_NONE;
    if (op == PX_EXPR_SQRT)
        return left.low >= 0 ? PX_EXPR_NONE
                             : operate(binder, op, with_number(binder, PX_EXPR_MAX, a, 0), 0, 0);
    if (commutes(op) && is_number(binder, a))
        return operate(binder, op, b, a, 0);
    if ((op == PX_EXPR_MIN || op == PX_EXPR_MAX) &&
        (left.high <= right.low || right.high <= left.low))
        return (left.high <= right.low) == (op == PX_EXPR_MIN) ? a : b;
    if (op == PX_EXPR_SHR && right.high > 31)
        return operate(binder, op, a, with_number(binder, PX_EXPR_MIN, b, 31), 0);
    if (op == PX_EXPR_MUL && (is_truth(binder, a) || is_truth(binder, b)) &&
        !(is_number(binder, b) && right.low == 1))
        return is_truth(binder, a) ? operate(binder, PX_EXPR_SELECT, a, b, number(binder, 0))
                                   : operate(binder, PX_EXPR_SELECT, b, a, number(binder, 0));
    if (op == PX_EXPR_AT_MOST && is_number(binder, a))
        return with_number(binder, PX_EXPR_ABOVE, b, left.low - 1);
    return is_number(binder, b) ? simplify_with_number(binder, op, a, right.low) : PX_EXPR_NONE;
}

/* Operands that the operator lacks are 0. */
static uint16_t operate(Binder *binder, PxOperator op, uint16_t a, uint16_t b, uint16_t c) {
    PxExprValue value = {op, {a, b, c}, .span = binder->span};
    const PxRange ranges[3] = {range_of(binder, a), range_of(binder, b), range_of(binder, c)};
    if (binder->status == PXL_OK)
        binder->status = px_expr_bound(binder->to->text, &value, ranges);
    if (binder->status != PXL_OK || value.range.low == value.range.high)
        return add(binder, value);
    const uint16_t simpler = simplify(binder, op, a, b, c);
    return simpler != PX_EXPR_NONE ? simpler : add(binder, value);
}

static uint16_t look_up(Binder *binder, PxExprValue lookup, uint16_t index) {
    lookup.operand[0] = clamped(binder, index, lookup.length - 1);
    const PxRange reach = range_of(binder, lookup.operand[0]);
    lookup.range = (PxRange){INT32_MAX, INT32_MIN};
    for (int32_t i = reach.low; i <= reach.high; i++) {
        const int32_t entry = binder->to->entries[lookup.number + i];
        lookup.range = (PxRange){PX_MIN(lookup.range.low, entry), PX_MAX(lookup.range.high, entry)};
    }
    return add(binder, lookup);
}

static PxRange range_of_leaf(const PxExprFacts *facts, const PxExprValue *leaf) {
    const int32_t width = (int32_t)facts->width, height = (int32_t)facts->height;
    switch (leaf->op) {
    case PX_EXPR_SAMPLE:
        return (PxRange){0, facts->highest[leaf->number]};
    case PX_EXPR_PARAMETER:
        return facts->parameter[leaf->number];
    case PX_EXPR_X:
        return (PxRange){0, width - 1};
    case PX_EXPR_Y:
        return (PxRange){0, height - 1};
    case PX_EXPR_WIDTH:
        return (PxRange){width, width};
    case PX_EXPR_HEIGHT:
        return (PxRange){height, height};
    default:
        return leaf->range;
    }
}

/* `renamed` gives the new index of each earlier value. */
static uint16_t bind_value(Binder *binder, PxExprValue value, const uint16_t *renamed) {
    uint16_t operands[3] = {0};
    binder->span = value.span;
    for (uint32_t i = 0; i < px_operand_count(value.op); i++)
        operands[i] = renamed[value.operand[i]];
    if (value.op == PX_EXPR_LOOKUP)
        return look_up(binder, value, operands[0]);
    if (px_operand_count(value.op) > 0)
        return operate(binder, value.op, operands[0], operands[1], operands[2]);
    value.range = range_of_leaf(binder->facts, &value);
    return add(binder, value);
}

/* `renamed` has room for each value, and is zeroed. */
static void drop_unneeded(PxProgram *program, uint16_t *renamed) {
    for (uint32_t plane = 0; plane < PX_EXPR_PLANES; plane++)
        if (program->result[plane] != PX_EXPR_NONE)
            renamed[program->result[plane]] = 1;
    for (uint32_t i = program->count; i-- > 0;)
        for (uint32_t k = 0; renamed[i] && k < px_operand_count(program->values[i].op); k++)
            renamed[program->values[i].operand[k]] = 1;
    uint16_t count = 0;
    for (uint32_t i = 0; i < program->count; i++) {
        if (!renamed[i])
            continue;
        PxExprValue *value = &program->values[count];
        *value = program->values[i];
        for (uint32_t k = 0; k < px_operand_count(value->op); k++)
            value->operand[k] = renamed[value->operand[k]];
        renamed[i] = count++;
    }
    program->count = count;
    for (uint32_t plane = 0; plane < PX_EXPR_PLANES; plane++)
        if (program->result[plane] != PX_EXPR_NONE)
            program->result[plane] = renamed[program->result[plane]];
}

pxl_status px_expr_bind(PxArena *arena, const PxProgram *program, const PxExprFacts *facts,
                        PxProgram *bound) {
    const uint32_t capacity = GROWTH * (program->count + PX_EXPR_PLANES);
    *bound = *program;
    bound->count = 0;
    /* Most of it is never written, and so takes no memory. */
    bound->values = px_arena_pixels(arena, capacity, sizeof *bound->values);
    uint16_t *renamed = PX_NEW(arena, uint16_t, program->count);
    if (!bound->values || !renamed)
        return px_out_of_memory();
    Binder binder = {facts, bound};
    for (uint32_t i = 0; i < program->count && binder.status == PXL_OK; i++)
        renamed[i] = bind_value(&binder, program->values[i], renamed);
    for (uint32_t plane = 0; plane < PX_EXPR_PLANES && binder.status == PXL_OK; plane++) {
        binder.span = (PxTextSpan){0};
        if (program->result[plane] != PX_EXPR_NONE)
            bound->result[plane] =
                clamped(&binder, renamed[program->result[plane]], facts->highest[plane]);
    }
    PX_TRY(binder.status);
    renamed = PX_NEW(arena, uint16_t, bound->count);
    if (!renamed)
        return px_out_of_memory();
    drop_unneeded(bound, renamed);
    return PXL_OK;
}
