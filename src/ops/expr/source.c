/* A program as OpenCL statements. Only indices and numbers are written, so no text of the user's
 * reaches a compiler. Where it pays, a second set of statements under FLOATS does four pixels at
 * once: in floats where that is exact, and elsewhere in integers, a lane at a time. */
#include <inttypes.h>

#include "base/maths.h"
#include "ops/expr/compiled.h"
#include "ops/expr/floats.h"

enum {
    MOST_LINE_BYTES = 200,
    LANES = 4,
    MOST_QUAD_COST = 512, /* more would not fit a GC2000 */
    /* Instructions on a GC2000, estimated from above: to find a row or a column and its border,
     * and to load or store one sample. */
    LINE_COST = 10,
    BYTE_COST = 5,
    WORD_COST = 16
};

/* A lone plus keeps compilers from printing a warning when a value is compared with itself. */
static const PxExprTemplate on_ints[] = {
    [PX_EXPR_LOOKUP] = {NULL, BYTE_COST},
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
    [PX_EXPR_MOD] = {"(uint)# + 1u <= 1u ? 0 : @ % #", 28},
    [PX_EXPR_SHL] = {"(int)((uint)@ << #)", 1},
    [PX_EXPR_SHR] = {"@ >> #", 1},
    [PX_EXPR_AND] = {"@ & #", 1},
    [PX_EXPR_OR] = {"@ | #", 1},
    [PX_EXPR_XOR] = {"@ ^ #", 1},
    [PX_EXPR_MIN] = {"min(@, #)", 1},
    [PX_EXPR_MAX] = {"max(@, #)", 1},
    [PX_EXPR_ABOVE] = {"@ > +#", 1},
    [PX_EXPR_AT_MOST] = {"@ <= +#", 1},
    [PX_EXPR_EQUAL] = {"@ == +#", 1},
    [PX_EXPR_UNEQUAL] = {"@ != +#", 1},
    [PX_EXPR_SELECT] = {"@ != 0 ? # : `", 2},
};

typedef enum Form { ONE_INT, FOUR_INTS, FOUR_FLOATS } Form;

/* How a value is held under FLOATS. */
typedef struct Held {
    Form form;
    const PxExprTemplate *on_floats;
    bool is_converted; /* some user needs it in another form */
} Held;

typedef struct Writer {
    const PxCompiled *compiled;
    char *at, *end;
    PxGenerated *generated;
    const Held *held; /* for each value; NULL for the plain statements */
    uint32_t lane;    /* of the FOUR_INTS value that is being written */
} Writer;

static PX_PRINTF(2, 3) void print(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    writer->at += vsnprintf(writer->at, (size_t)(writer->end - writer->at), format, arguments);
    va_end(arguments);
}

static Form form_of(const Writer *writer, uint32_t index) {
    return writer->held ? writer->held[index].form : ONE_INT;
}

static void write_name(Writer *writer, uint32_t index) {
    const PxExprValue *value = &writer->compiled->general.values[index];
    if (value->op != PX_EXPR_NUMBER)
        print(writer, "v%" PRIu32, index);
    else if (value->number < 0) /* the most negative number has no literal */
        print(writer, "(~%" PRId32 ")", ~value->number);
    else
        print(writer, "%" PRId32, value->number);
}

/* As four floats, or else as the int of the lane in hand. */
static void write_operand(Writer *writer, uint32_t index, bool as_floats) {
    static const char *const to_floats[] = {"(float4)(", "convert_float4(", "("};
    const Form form = form_of(writer, index);
    print(writer, "%s", as_floats ? to_floats[form] : form == FOUR_FLOATS ? "(int)" : "");
    write_name(writer, index);
    if (as_floats)
        print(writer, ")");
    else if (form != ONE_INT)
        print(writer, ".%c", "xyzw"[writer->lane]);
}

static void write_template(Writer *writer, const PxExprValue *value, uint32_t index) {
    const bool floats = form_of(writer, index) == FOUR_FLOATS;
    const PxExprTemplate *template = floats ? writer->held[index].on_floats : &on_ints[value->op];
    const PxExprValue *second = &writer->compiled->general.values[value->operand[1]];
    for (const char *letter = template->text; *letter != '\0'; letter++) {
        if (*letter == '$' && floats)
            write_name(writer, index);
        else if (*letter == '$')
            write_operand(writer, index, false);
        else if (*letter == '@' || *letter == '#' || *letter == '`')
            write_operand(writer, value->operand[(*letter == '#') + 2 * (*letter == '`')], floats);
        else if (*letter == '~')
            write_name(writer, value->operand[1]);
        else if (*letter == '^' && floats)
            print(writer, "%d", __builtin_popcount((uint32_t)second->number));
        else
            *writer->at++ = *letter;
    }
}

static const char *suffix_of(const Writer *writer, uint32_t plane) {
    return writer->compiled->rows.sample_bytes[plane] == 2 ? "16" : "";
}

static void write_expression(Writer *writer, uint32_t index) {
    const PxExprValue *value = &writer->compiled->general.values[index];
    const PxExprRows *rows = &writer->compiled->rows;
    PxGenerated *generated = writer->generated;
    if (value->op == PX_EXPR_SAMPLE) {
        print(writer, "IN%s(%u, %d, %d)", suffix_of(writer, (uint32_t)value->number),
              rows->port[value->number], rows->above[value->number] + value->dy, value->dx);
    } else if (value->op == PX_EXPR_PARAMETER) {
        print(writer, "VALUE(%" PRId32 ")", value->number);
        generated->values = PX_MAX(generated->values, (uint32_t)value->number + 1);
    } else if (value->op == PX_EXPR_LOOKUP) {
        print(writer, "TABLE(0, int, %" PRId32 " + ", value->number);
        write_operand(writer, value->operand[0], false);
        print(writer, ")");
        generated->tables = 1;
    } else {
        write_template(writer, value, index);
    }
    print(writer, ";\n");
}

static void write_value(Writer *writer, uint32_t index) {
    const Form form = form_of(writer, index);
    if (form != FOUR_INTS) {
        print(writer, "%s v%" PRIu32 " = ", form == ONE_INT ? "int" : "float4", index);
        write_expression(writer, index);
        return;
    }
    print(writer, "int4 v%" PRIu32 ";\n", index);
    for (writer->lane = 0; writer->lane < LANES; writer->lane++) {
        write_operand(writer, index, false);
        print(writer, " = ");
        write_expression(writer, index);
    }
}

static void write_statements(Writer *writer) {
    const PxProgram *program = &writer->compiled->general;
    for (uint32_t i = 0; i < program->count; i++)
        if (program->values[i].op != PX_EXPR_NUMBER)
            write_value(writer, i);
    for (uint32_t plane = 0; plane < PX_EXPR_PLANES; plane++) {
        if (program->result[plane] == PX_EXPR_NONE)
            continue;
        print(writer, "OUT%s(%u, 0, 0, ", suffix_of(writer, plane),
              writer->compiled->rows.output[plane]);
        write_operand(writer, program->result[plane], writer->held != NULL);
        print(writer, ");\n");
    }
}

/* What one pixel of a lean kernel spends on its loads and stores. */
static uint32_t cost_of_access(const PxCompiled *compiled) {
    const PxProgram *program = &compiled->general;
    uint32_t cost = 0;
    for (uint32_t plane = 0; plane < PX_EXPR_PLANES; plane++) {
        uint32_t samples = program->result[plane] != PX_EXPR_NONE, rows = 0, columns = 0;
        cost += LINE_COST * samples;
        for (const PxExprValue *value = program->values; value < program->values + program->count;
             value++) {
            if (value->op != PX_EXPR_SAMPLE || value->number != (int32_t)plane)
                continue;
            samples++;
            rows |= 1U << (value->dy + PX_EXPR_MAX_OFFSET);
            columns |= 1U << (value->dx + PX_EXPR_MAX_OFFSET);
        }
        cost += LINE_COST * (uint32_t)(__builtin_popcount(rows) + __builtin_popcount(columns)) +
                samples * (compiled->rows.sample_bytes[plane] == 2 ? WORD_COST : BYTE_COST);
    }
    return cost;
}

/* The cost of converting a value that a user needs in this form, the first time. */
static uint32_t need_as(const PxProgram *program, Held *held, uint32_t index, Form form) {
    if (held[index].is_converted || program->values[index].op == PX_EXPR_NUMBER ||
        (held[index].form == FOUR_FLOATS) == (form == FOUR_FLOATS))
        return 0;
    held[index].is_converted = true;
    return held[index].form == ONE_INT ? 1 : LANES;
}

/* Gives each value its form, and the cost of four pixels, apart from loads and stores. */
static uint32_t choose_forms(const PxProgram *program, Held *held) {
    uint32_t cost = 0;
    for (uint32_t i = 0; i < program->count; i++) {
        const PxExprValue *value = &program->values[i];
        const uint32_t count = px_operand_count(value->op);
        bool varies = value->op == PX_EXPR_SAMPLE || value->op == PX_EXPR_X;
        for (uint32_t k = 0; k < count; k++)
            varies |= held[value->operand[k]].form != ONE_INT;
        const bool is_uniform = count > 1 && held[value->operand[1]].form == ONE_INT;
        const PxExprTemplate *floats =
            varies ? px_expr_on_floats(program, value, is_uniform) : NULL;
        held[i] = (Held){floats ? FOUR_FLOATS : varies ? FOUR_INTS : ONE_INT, floats};
        cost += floats ? floats->cost : on_ints[value->op].cost * (varies ? LANES : 1U);
        for (uint32_t k = 0; k < count; k++)
            cost += need_as(program, held, value->operand[k], held[i].form);
    }
    for (uint32_t plane = 0; plane < PX_EXPR_PLANES; plane++)
        if (program->result[plane] != PX_EXPR_NONE)
            cost += need_as(program, held, program->result[plane], FOUR_FLOATS);
    return cost;
}

/* Under FLOATS each plane's samples are converted on their way in, and on their way out. */
static uint32_t count_converted_planes(const PxProgram *program) {
    uint32_t planes = 0;
    for (uint32_t i = 0; i < program->count; i++)
        if (program->values[i].op == PX_EXPR_SAMPLE)
            planes |= 1U << program->values[i].number;
    for (uint32_t plane = 0; plane < PX_EXPR_PLANES; plane++)
        planes |= (uint32_t)(program->result[plane] != PX_EXPR_NONE) << (PX_EXPR_PLANES + plane);
    return (uint32_t)__builtin_popcount(planes);
}

void px_expr_write_source(PxGraph *graph, const PxCompiled *compiled, PxGenerated *generated) {
    const PxProgram *program = &compiled->general;
    Held *held = px_graph_alloc(graph, program->count, sizeof *held);
    if (!held)
        return;
    const uint32_t float_cost = choose_forms(program, held);
    uint32_t int_cost = 0, float_lines = PX_EXPR_PLANES;
    for (uint32_t i = 0; i < program->count; i++) {
        int_cost += on_ints[program->values[i].op].cost;
        float_lines += held[i].form == FOUR_INTS ? LANES : 1;
    }
    generated->instructions = int_cost + cost_of_access(compiled);
    generated->floats = float_cost <= MOST_QUAD_COST &&
                        float_cost + LANES * count_converted_planes(program) < LANES * int_cost;
    generated->quad_instructions = 1 + (generated->floats ? float_cost : LANES * int_cost);

    const size_t lines = program->count + PX_EXPR_PLANES + (generated->floats ? float_lines : 0);
    char *text = px_graph_alloc(graph, lines, MOST_LINE_BYTES);
    if (!text)
        return;
    Writer writer = {compiled, text, text + lines * MOST_LINE_BYTES, generated};
    print(&writer, "#if !FLOATS\n");
    write_statements(&writer);
    if (generated->floats) {
        writer.held = held;
        print(&writer, "#else\n");
        write_statements(&writer);
    }
    print(&writer, "#endif\n");
    generated->statements = text;
}
