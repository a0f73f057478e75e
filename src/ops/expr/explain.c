/* The table of a program's values that `plan -v` shows. */
#include <inttypes.h>

#include "ops/expr/compiled.h"

/* One piece of text may become several values, and the last is the one that it names. */
static bool is_part(const PxProgram *program, uint32_t index) {
    const PxTextSpan span = program->values[index].span;
    while (++index < program->count && program->values[index].op == PX_EXPR_NUMBER)
        continue;
    return index < program->count && program->values[index].span.start == span.start &&
           program->values[index].span.end == span.end;
}

void px_expr_explain(const PxNode *node, FILE *to) {
    const PxCompiled *compiled = node->context;
    const PxProgram *program = &compiled->current;
    const PxSteps *steps = &compiled->steps[0];
    (void)fprintf(to, "%s:\n%11s %11s  lane  value\n", node->stage, "lowest", "highest");
    for (uint32_t i = 0; i < program->count; i++) {
        const PxExprValue *value = &program->values[i];
        if (value->op == PX_EXPR_NUMBER || value->span.end == 0 || is_part(program, i))
            continue;
        (void)fprintf(to, "%11" PRId32 " %11" PRId32 "  %4d  %s\n", value->range.low,
                      value->range.high, 8 * steps->lane_bytes[i],
                      px_expr_quote(program->text, value->span).text);
    }
    (void)fprintf(to,
                  "%" PRIu32 " vector step%s on the CPU; about %" PRIu32
                  " instructions a pixel on a small GPU, all in 32 bits\n",
                  steps->count, steps->count == 1 ? "" : "s",
                  node->kernel->generated->instructions);
}
