/* A program as OpenCL statements. Only indices and numbers are written, so no text of the user's
 * reaches a compiler. */
#include <inttypes.h>

#include "base/maths.h"
#include "ops/expr/compiled.h"

enum {
    MOST_LINE_BYTES = 200,
    /* Instructions on a GC2000, estimated from above: to find a row or a column and its border,
     * and to load or store one sample. */
    LINE_COST = 10,
    BYTE_COST = 5,
    WORD_COST = 16
};

/* In a template, @, # and ` stand for the operands, and $ for the value itself. */
static const struct {
    const char *template;
    uint8_t cost;
} operators[] = {
    [PX_EXPR_X] = {"X", 1},
    [PX_EXPR_Y] = {"Y", 1},
    [PX_EXPR_ABS] = {"max(@, -@)", 2},
    [PX_EXPR_SQRT] = {"(int)sqrt((float)@);\n$ -= (uint)$ * $ > (uint)@;\n"
                      "$ += ($ + 1u) * ($ + 1u) <= (uint)@",
                      14},
    [PX_EXPR_ADD] = {"@ + #", 1},
    [PX_EXPR_SUB] = {"@ - #", 1},
    [PX_EXPR_MUL] = {"@ * #", 1},
    [PX_EXPR_DIV] = {"# == 0 ? 0 : @ / #", 24},
    [PX_EXPR_MOD] = {"# == 0 || # == -1 ? 0 : @ % #", 28},
    [PX_EXPR_SHL] = {"(int)((uint)@ << #)", 1},
    [PX_EXPR_SHR] = {"@ >> #", 1},
    [PX_EXPR_AND] = {"@ & #", 1},
    [PX_EXPR_OR] = {"@ | #", 1},
    [PX_EXPR_XOR] = {"@ ^ #", 1},
    [PX_EXPR_MIN] = {"min(@, #)", 1},
    [PX_EXPR_MAX] = {"max(@, #)", 1},
    [PX_EXPR_ABOVE] = {"@ > #", 1},
    [PX_EXPR_AT_MOST] = {"@ <= #", 1},
    [PX_EXPR_EQUAL] = {"@ == #", 1},
    [PX_EXPR_UNEQUAL] = {"@ != #", 1},
    [PX_EXPR_SELECT] = {"@ != 0 ? # : `", 2},
};

typedef struct Writer {
    const PxCompiled *compiled;
    char *at, *end;
    PxGenerated *generated;
    uint16_t rows[PX_EXPR_PLANES], columns[PX_EXPR_PLANES]; /* a bit for each that is read */
} Writer;

static PX_PRINTF(2, 3) void print(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    writer->at += vsnprintf(writer->at, (size_t)(writer->end - writer->at), format, arguments);
    va_end(arguments);
}

static void write_operand(Writer *writer, uint32_t index) {
    const PxExprValue *value = &writer->compiled->general.values[index];
    if (value->op != PX_EXPR_NUMBER)
        print(writer, "v%" PRIu32, index);
    else if (value->number < 0) /* the most negative number has no literal */
        print(writer, "(~%" PRId32 ")", ~value->number);
    else
        print(writer, "%" PRId32, value->number);
}

static void write_template(Writer *writer, const PxExprValue *value, uint32_t index) {
    for (const char *letter = operators[value->op].template; *letter != '\0'; letter++) {
        if (*letter == '$')
            write_operand(writer, index);
        else if (*letter == '@' || *letter == '#' || *letter == '`')
            write_operand(writer, value->operand[(*letter == '#') + 2 * (*letter == '`')]);
        else
            *writer->at++ = *letter;
    }
    writer->generated->instructions += operators[value->op].cost;
}

static void write_sample(Writer *writer, const PxExprValue *sample) {
    const PxExprRows *rows = &writer->compiled->rows;
    const int32_t plane = sample->number;
    const bool is_word = rows->sample_bytes[plane] == 2;
    print(writer, "IN%s(%u, %d, %d)", is_word ? "16" : "", rows->port[plane],
          rows->above[plane] + sample->dy, sample->dx);
    writer->rows[plane] |= (uint16_t)(1 << (sample->dy + PX_EXPR_MAX_OFFSET));
    writer->columns[plane] |= (uint16_t)(1 << (sample->dx + PX_EXPR_MAX_OFFSET));
    writer->generated->instructions += is_word ? WORD_COST : BYTE_COST;
}

static void write_value(Writer *writer, uint32_t index) {
    const PxExprValue *value = &writer->compiled->general.values[index];
    PxGenerated *generated = writer->generated;
    if (value->op == PX_EXPR_NUMBER)
        return;
    print(writer, "int v%" PRIu32 " = ", index);
    if (value->op == PX_EXPR_SAMPLE) {
        write_sample(writer, value);
    } else if (value->op == PX_EXPR_PARAMETER) {
        print(writer, "VALUE(%" PRId32 ")", value->number);
        generated->values = PX_MAX(generated->values, (uint32_t)value->number + 1);
    } else if (value->op == PX_EXPR_LOOKUP) {
        print(writer, "TABLE(0, int, %" PRId32 " + v%u)", value->number, value->operand[0]);
        generated->tables = 1;
        generated->instructions += BYTE_COST;
    } else {
        write_template(writer, value, index);
    }
    print(writer, ";\n");
}

void px_expr_write_source(PxGraph *graph, const PxCompiled *compiled, PxGenerated *generated) {
    const PxProgram *program = &compiled->general;
    const size_t bytes = ((size_t)program->count + PX_EXPR_PLANES) * MOST_LINE_BYTES;
    char *text = px_graph_alloc(graph, bytes, 1);
    if (!text)
        return;
    Writer writer = {compiled, text, text + bytes, generated};
    for (uint32_t i = 0; i < program->count; i++)
        write_value(&writer, i);
    for (uint32_t plane = 0; plane < PX_EXPR_PLANES; plane++) {
        generated->instructions +=
            LINE_COST * (uint32_t)(__builtin_popcount(writer.rows[plane]) +
                                   __builtin_popcount(writer.columns[plane]));
        if (program->result[plane] == PX_EXPR_NONE)
            continue;
        const bool is_word = compiled->rows.sample_bytes[plane] == 2;
        print(&writer, "OUT%s(%u, 0, 0, ", is_word ? "16" : "", compiled->rows.output[plane]);
        write_operand(&writer, program->result[plane]);
        print(&writer, ");\n");
        generated->instructions += LINE_COST + (uint32_t)(is_word ? WORD_COST : BYTE_COST);
    }
    generated->statements = text;
}
