/* Adds steps to the list. */
#include "ops/expr/lowering.h"

PxStep *px_add_step(PxLowering *lowering, PxStepKind kind, uint32_t lane_bytes) {
    PxSteps *steps = lowering->steps;
    PxStep *step = px_graph_alloc(lowering->graph, 1, sizeof *step);
    if (!step)
        return &lowering->spare;
    *step = (PxStep){.previous = steps->last, .kind = kind, .lane_bytes = lane_bytes, .output = -1};
    *(steps->last ? &steps->last->next : &steps->first) = step;
    return steps->last = step;
}

PxOperand px_step_of(PxLowering *lowering, PxStepKind kind, uint32_t lane_bytes, PxOperand a,
                     PxOperand b) {
    PxStep *step = px_add_step(lowering, kind, lane_bytes);
    step->operand[0] = a;
    step->operand[1] = b;
    return px_result_of(step);
}

PxOperand px_lanewise(PxLowering *lowering, PxStepKind kind, PxOperand a, PxOperand b) {
    return px_step_of(lowering, kind, a.lane_bytes, a, b);
}

PxOperand px_number_in(uint32_t lane_bytes, int32_t number) {
    const uint32_t lanes = lane_bytes == 1   ? (uint8_t)number * 0x01010101U
                           : lane_bytes == 2 ? (uint16_t)number * 0x10001U
                                             : (uint32_t)number;
    return (PxOperand){PX_FROM_NUMBER, (uint8_t)lane_bytes, .number = (int32_t)lanes};
}

PxOperand px_step_on_operands(PxLowering *lowering, const PxExprValue *value, PxForm form,
                              PxStepKind kind, uint32_t lane_bytes) {
    const PxOperand a = px_operand_as(lowering, value, 0, form);
    const PxOperand b =
        px_operand_count(value->op) > 1 ? px_operand_as(lowering, value, 1, form) : PX_NOTHING;
    return px_step_of(lowering, kind, lane_bytes, a, b);
}
