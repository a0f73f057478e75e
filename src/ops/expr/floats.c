#include "ops/expr/floats.h"

enum {
    MOST_EXACT = (1 << 24) - 1,
    /* (a + 0.5) / b misses every whole number by at least 0.5 / a of itself. Up to here that is 8
     * units in the last place, and OpenCL's reciprocal and the product together lose 4. */
    MOST_DIVIDEND = 1 << 19
};

/* A square root may be a little off too, so it is checked by squaring. */
static const PxExprTemplate on_floats[] = {
    [PX_EXPR_X] = {"(float)X + (float4)(0.0f, 1.0f, 2.0f, 3.0f) * LANE_PIXELS", 3},
    [PX_EXPR_ABS] = {"fabs(@)", 1},
    [PX_EXPR_SQRT] = {"floor(sqrt(@) + 0.5f);\n$ += step($ * $, @) - 1.0f", 10},
    [PX_EXPR_ADD] = {"@ + #", 1},
    [PX_EXPR_SUB] = {"@ - #", 1},
    [PX_EXPR_MUL] = {"@ * #", 1},
    [PX_EXPR_DIV] = {"floor((fabs(@) + 0.5f) * (1.0f / max(fabs(#), 1.0f))) * sign(@ * #)", 18},
    [PX_EXPR_MOD] = {"floor((fabs(@) + 0.5f) * (1.0f / max(fabs(#), 1.0f))) * fabs(#);\n"
                     "$ = (fabs(@) - $) * sign(@ * fabs(#))",
                     20},
    [PX_EXPR_SHL] = {"@ * (float)(1u << ~)", 2},
    [PX_EXPR_SHR] = {"SHIFTED(@, ~)", 3},
    [PX_EXPR_AND] = {"min(@, #)", 1}, /* these three are for truth values */
    [PX_EXPR_OR] = {"max(@, #)", 1},
    [PX_EXPR_XOR] = {"fabs(@ - #)", 1},
    [PX_EXPR_MIN] = {"min(@, #)", 1},
    [PX_EXPR_MAX] = {"max(@, #)", 1},
    [PX_EXPR_ABOVE] = {"step(# + 1.0f, @)", 2},
    [PX_EXPR_AT_MOST] = {"step(@, #)", 1},
    [PX_EXPR_EQUAL] = {"step(fabs(@ - #), (float4)0.0f)", 2},
    [PX_EXPR_UNEQUAL] = {"min(fabs(@ - #), 1.0f)", 2},
    [PX_EXPR_SELECT] = {"IF_ABOVE(@, 0, #, `)", 3},
};
static const PxExprTemplate plain_division = {"floor((@ + 0.5f) * (1.0f / (float)~))", 4};
static const PxExprTemplate low_bits = {"@ - SHIFTED(@, ^) * (# + 1.0f)", 3};

static bool is_exact(PxRange range) {
    return px_within(range, -MOST_EXACT, MOST_EXACT);
}

const PxExprTemplate *px_expr_on_floats(const PxProgram *program, const PxExprValue *value,
                                        bool second_is_uniform) {
    const uint32_t count = px_operand_count(value->op);
    bool exact = is_exact(value->range) && value->op != PX_EXPR_LOOKUP;
    for (uint32_t i = 0; i < count; i++)
        exact &= is_exact(program->values[value->operand[i]].range);
    if (!exact || count < 2)
        return exact ? &on_floats[value->op] : NULL;
    const PxRange a = program->values[value->operand[0]].range;
    const PxExprValue *b = &program->values[value->operand[1]];
    switch (value->op) {
    case PX_EXPR_DIV:
        if (px_within(a, 0, MOST_DIVIDEND) && second_is_uniform && b->range.low > 0)
            return &plain_division;
        /* fall through */
    case PX_EXPR_MOD:
        exact = px_within(a, -MOST_DIVIDEND, MOST_DIVIDEND);
        break;
    case PX_EXPR_SHL:
    case PX_EXPR_SHR:
        exact = second_is_uniform;
        break;
    case PX_EXPR_AND:
        if (b->op == PX_EXPR_NUMBER && b->number > 0 && (b->number & (b->number + 1)) == 0 &&
            !px_within(a, 0, 1))
            return &low_bits;
        /* fall through */
    case PX_EXPR_OR:
    case PX_EXPR_XOR:
        exact = px_within(a, 0, 1) && px_within(b->range, 0, 1);
        break;
    default:
        break;
    }
    return exact ? &on_floats[value->op] : NULL;
}
