/* The reference: each value in turn, in 32 bits, with none of the vector code's rewriting. */
#include "ops/depth/depth.h"
#include "ops/expr/compiled.h"

typedef int32_t Chunk[PX_EXPR_SCALAR_CHUNK];

static int32_t read_leaf(const PxRows *rows, const PxExprRows *layout, const PxExprValue *leaf,
                         size_t x) {
    if (leaf->op == PX_EXPR_SAMPLE) {
        const uint32_t bytes = layout->sample_bytes[leaf->number];
        const uint8_t *row = rows->in[layout->centre[leaf->number] + leaf->dy];
        return (int32_t)px_sample(row + leaf->dx * (ptrdiff_t)bytes, x, 8 * bytes, 0);
    }
    if (leaf->op == PX_EXPR_PARAMETER)
        return rows->node->value[leaf->number];
    return leaf->op == PX_EXPR_X   ? (int32_t)(rows->x + x)
           : leaf->op == PX_EXPR_Y ? (int32_t)rows->y
                                   : leaf->number;
}

static void evaluate_chunk(const PxRows *rows, size_t first, size_t count) {
    const PxCompiled *compiled = rows->node->context;
    const PxProgram *program = &compiled->general;
    Chunk *chunks = rows->scratch;
    for (uint32_t i = 0; i < program->count; i++) {
        const PxExprValue *value = &program->values[i];
        const int32_t *a = chunks[value->operand[0]], *b = chunks[value->operand[1]];
        const int32_t *c = chunks[value->operand[2]];
        for (size_t x = 0; x < count; x++)
            chunks[i][x] =
                value->op < PX_EXPR_ABS       ? read_leaf(rows, &compiled->rows, value, first + x)
                : value->op == PX_EXPR_LOOKUP ? program->entries[value->number + a[x]]
                                              : px_expr_apply(value->op, a[x], b[x], c[x]);
    }
    for (uint32_t plane = 0; plane < PX_EXPR_PLANES; plane++) {
        for (size_t x = 0; program->result[plane] != PX_EXPR_NONE && x < count; x++) {
            uint8_t *out = rows->out[compiled->rows.output[plane]];
            const int32_t result = chunks[program->result[plane]][x];
            if (compiled->rows.sample_bytes[plane] == 1)
                out[first + x] = (uint8_t)result;
            else
                px_put_word(out, first + x, (uint32_t)result);
        }
    }
}

void px_expr_evaluate(const PxRows *rows) {
    for (size_t x = 0; x < rows->count; x += PX_EXPR_SCALAR_CHUNK)
        evaluate_chunk(rows, x, PX_MIN(rows->count - x, (size_t)PX_EXPR_SCALAR_CHUNK));
}
