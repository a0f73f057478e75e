/* Curves. A costly value that depends on just one byte of the input has only 256 cases, so they are
 * worked out at planning and the pixels look them up. */
#include "base/maths.h"
#include "ops/expr/lowering.h"

enum { LEVELS = UINT8_MAX + 1, TABLE_COST = 10 };

/* Roughly the cycles that a pixel takes on a Cortex-A9; the ratios hold on x86 too. */
static uint32_t own_cost(const PxLowering *lowering, uint16_t index) {
    const PxOperator op = lowering->program->values[index].op;
    const uint32_t lane_bytes = lowering->lane_bytes[index];
    if (op == PX_EXPR_SQRT || op == PX_EXPR_DIV || op == PX_EXPR_MOD || op == PX_EXPR_LOOKUP)
        return lane_bytes * lane_bytes;
    return op < PX_EXPR_ABS ? 0 : lane_bytes;
}

void px_trace_curve(PxLowering *lowering, uint16_t index) {
    const PxExprValue *value = &lowering->program->values[index];
    PxCurve *curve = &lowering->lowered[index].curve;
    const bool is_byte_sample =
        value->op == PX_EXPR_SAMPLE && lowering->rows->sample_bytes[value->number] == 1;
    *curve = (PxCurve){is_byte_sample ? index : PX_EXPR_NONE, own_cost(lowering, index)};
    for (uint32_t i = 0; i < px_operand_count(value->op); i++) {
        const PxCurve *operand = &lowering->lowered[value->operand[i]].curve;
        if (px_operand_of(lowering, value, i)->op == PX_EXPR_NUMBER)
            continue;
        if (operand->sample == PX_EXPR_NONE ||
            (curve->sample != PX_EXPR_NONE && curve->sample != operand->sample)) {
            curve->sample = PX_EXPR_NONE;
            return;
        }
        curve->sample = operand->sample;
        curve->cost = PX_MIN(curve->cost + operand->cost, (uint32_t)TABLE_COST + 1);
    }
}

bool px_is_costly_curve(const PxLowering *lowering, uint16_t index) {
    const PxCurve *curve = &lowering->lowered[index].curve;
    return curve->sample != PX_EXPR_NONE && curve->cost > TABLE_COST;
}

/* False if memory runs out. The operands have theirs. */
static bool work_out_cases(PxLowering *lowering, uint16_t index) {
    const PxExprValue *value = &lowering->program->values[index];
    int32_t *cases = px_graph_alloc(lowering->graph, LEVELS, sizeof *cases);
    for (int32_t level = 0; cases && level < LEVELS; level++) {
        int32_t operands[3] = {0};
        for (uint32_t i = 0; i < px_operand_count(value->op); i++) {
            const int32_t *known = lowering->lowered[value->operand[i]].curve.cases;
            operands[i] = known ? known[level] : px_operand_of(lowering, value, i)->number;
        }
        cases[level] = value->op == PX_EXPR_SAMPLE ? level
                       : value->op == PX_EXPR_LOOKUP
                           ? lowering->program->entries[value->number + operands[0]]
                           : px_expr_apply(value->op, operands[0], operands[1], operands[2]);
    }
    lowering->lowered[index].curve.cases = cases;
    return cases != NULL;
}

PxStep *px_lower_curve(PxLowering *lowering, uint16_t index) {
    const PxCurve *curve = &lowering->lowered[index].curve;
    uint8_t *table = px_graph_alloc(lowering->graph, LEVELS, 1);
    for (uint16_t i = curve->sample; i <= index; i++) {
        const PxCurve *earlier = &lowering->lowered[i].curve;
        if (!table ||
            (earlier->sample == curve->sample && !earlier->cases && !work_out_cases(lowering, i)))
            return &lowering->spare;
    }
    for (size_t level = 0; level < LEVELS; level++)
        table[level] = px_saturate(curve->cases[level]);
    const PxOperand samples = px_lower_value(lowering, curve->sample, PX_AS_BYTES);
    PxStep *step = px_add_step(lowering, PX_STEP_LOOKUP_8, 1);
    step->operand[0] = samples;
    step->table = table;
    step->last_index = UINT8_MAX;
    return step;
}
