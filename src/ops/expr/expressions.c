/* Expressions, by precedence climbing. Operators on numbers alone are worked out here. */
#include <string.h>

#include "base/maths.h"
#include "ops/expr/parsing.h"

typedef enum Rule { PLAIN, SWAPPED, LOGICAL } Rule;

typedef struct Binary {
    char symbol[3];
    uint8_t precedence, op, rule;
} Binary;

enum { ORDERING = 7 }; /* the precedence of < and its like */

static const Binary binaries[] = {
    {"||", 1, PX_EXPR_OR, LOGICAL},      {"&&", 2, PX_EXPR_AND, LOGICAL},
    {"|", 3, PX_EXPR_OR, PLAIN},         {"^", 4, PX_EXPR_XOR, PLAIN},
    {"&", 5, PX_EXPR_AND, PLAIN},        {"==", 6, PX_EXPR_EQUAL, PLAIN},
    {"!=", 6, PX_EXPR_UNEQUAL, PLAIN},   {">", 7, PX_EXPR_ABOVE, PLAIN},
    {"<", 7, PX_EXPR_ABOVE, SWAPPED},    {"<=", 7, PX_EXPR_AT_MOST, PLAIN},
    {">=", 7, PX_EXPR_AT_MOST, SWAPPED}, {"<<", 8, PX_EXPR_SHL, PLAIN},
    {">>", 8, PX_EXPR_SHR, PLAIN},       {"+", 9, PX_EXPR_ADD, PLAIN},
    {"-", 9, PX_EXPR_SUB, PLAIN},        {"*", 10, PX_EXPR_MUL, PLAIN},
    {"/", 10, PX_EXPR_DIV, PLAIN},       {"%", 10, PX_EXPR_MOD, PLAIN},
};

static const Binary *find_binary(const PxLexer *lexer) {
    for (size_t i = 0; i < PX_COUNT(binaries); i++)
        if (px_token_is(lexer, binaries[i].symbol))
            return &binaries[i];
    return NULL;
}

bool px_is_compound_assignment(const PxLexer *lexer, PxOperator *op) {
    if (lexer->kind != PX_TOKEN_SYMBOL || lexer->text[lexer->span.end - 1] != '=' ||
        find_binary(lexer))
        return false;
    PxLexer shorter = *lexer;
    shorter.span.end--;
    const Binary *binary = find_binary(&shorter);
    if (binary)
        *op = (PxOperator)binary->op;
    return binary != NULL;
}

static pxl_status refuse_size(const PxParser *parser) {
    return PX_SYNTAX_ERROR(parser, parser->lexer.span.start,
                           "the program is past the limit of %d operations; split it into "
                           "several stages, or use a table",
                           PX_EXPR_MAX_OPERATIONS);
}

pxl_status px_count_operation(PxParser *parser) {
    return ++parser->operations > PX_EXPR_MAX_OPERATIONS ? refuse_size(parser) : PXL_OK;
}

static pxl_status add_value(PxParser *parser, const PxExprValue *value, PxTerm *term) {
    PxProgram *program = parser->program;
    if (program->count == parser->capacity)
        return refuse_size(parser);
    *term = (PxTerm){(uint16_t)program->count, 0, value->span};
    program->values[program->count++] = *value;
    return PXL_OK;
}

pxl_status px_leaf_term(PxParser *parser, PxExprValue leaf, PxTerm *term) {
    const PxProgram *program = parser->program;
    for (uint32_t i = 0; i < program->count; i++) {
        const PxExprValue *known = &program->values[i];
        if (known->op == leaf.op && known->number == leaf.number && known->dx == leaf.dx &&
            known->dy == leaf.dy) {
            *term = (PxTerm){(uint16_t)i, 0, leaf.span};
            return PXL_OK;
        }
    }
    return add_value(parser, &leaf, term);
}

pxl_status px_give_value(PxParser *parser, PxTerm *term) {
    if (term->value != PX_EXPR_NONE)
        return PXL_OK;
    const PxExprValue number = {PX_EXPR_NUMBER, .number = term->number,
                                .range = {term->number, term->number}, .span = term->span};
    return px_leaf_term(parser, number, term);
}

static PxTextSpan span_from(const PxParser *parser, uint32_t start) {
    return (PxTextSpan){start, PX_MAX(parser->lexer.previous_end, start)};
}

pxl_status px_combine(PxParser *parser, PxOperator op, PxTerm *operands) {
    PxExprValue value = {op, {PX_EXPR_NONE}, .span = span_from(parser, operands[0].span.start)};
    PxRange numbers[3] = {{0}};
    bool is_number = true;
    for (uint32_t i = 0; i < px_operand_count(op); i++) {
        is_number &= operands[i].value == PX_EXPR_NONE;
        numbers[i] = (PxRange){operands[i].number, operands[i].number};
    }
    if (is_number) {
        PX_TRY(px_expr_bound(parser->lexer.text, &value, numbers));
        operands[0] = px_number_term(value.range.low, value.span);
        return PXL_OK;
    }
    for (uint32_t i = 0; i < px_operand_count(op); i++) {
        PX_TRY(px_give_value(parser, &operands[i]));
        value.operand[i] = operands[i].value;
    }
    return add_value(parser, &value, &operands[0]);
}

pxl_status px_combine_with(PxParser *parser, PxOperator op, PxTerm *term, int32_t number) {
    PxTerm pair[3] = {*term, px_number_term(number, term->span)};
    PX_TRY(px_combine(parser, op, pair));
    *term = pair[0];
    return PXL_OK;
}

pxl_status px_refuse_token(const PxParser *parser, const char *advice) {
    const PxLexer *lexer = &parser->lexer;
    const char *habit = px_advice_for_word(lexer);
    return PX_SYNTAX_ERROR(parser, lexer->span.start, "'%s' is not expected here; %s",
                           px_expr_quote(lexer->text, lexer->span).text, habit ? habit : advice);
}

pxl_status px_expect(PxParser *parser, const char *symbol, const char *where) {
    PxLexer *lexer = &parser->lexer;
    if (px_token_is(lexer, symbol))
        return px_next_token(lexer);
    if (px_token_is(lexer, "="))
        return PX_SYNTAX_ERROR(parser, lexer->span.start, "'=' assigns; to compare, write '=='");
    if (px_advice_for_word(lexer))
        return px_refuse_token(parser, NULL);
    return PX_SYNTAX_ERROR(parser, lexer->span.start, "'%s' is missing %s", symbol, where);
}

static pxl_status nest(PxParser *parser) {
    if (++parser->nesting > PX_EXPR_MAX_NESTING)
        return PX_SYNTAX_ERROR(parser, parser->lexer.span.start,
                               "this is past the limit of %d levels of nesting; give an inner "
                               "part a name",
                               PX_EXPR_MAX_NESTING);
    return px_next_token(&parser->lexer);
}

/* Passes over the token that opens a level, and parses the expression after it. */
static pxl_status parse_nested(PxParser *parser, PxTerm *term) {
    PX_TRY(nest(parser));
    PX_TRY(px_parse_expression(parser, term));
    parser->nesting--;
    return PXL_OK;
}

static pxl_status require_number(PxParser *parser, const PxTerm *term, const char *what) {
    if (term->value == PX_EXPR_NONE)
        return PXL_OK;
    return PX_SYNTAX_ERROR(parser, term->span.start, "%s must be a plain number, and '%s' can vary",
                           what, px_expr_quote(parser->lexer.text, term->span).text);
}

pxl_status px_parse_constant(PxParser *parser, const char *what, int32_t *number) {
    PxTerm term;
    PX_TRY(px_parse_expression(parser, &term));
    *number = term.number;
    return require_number(parser, &term, what);
}

static pxl_status parse_offset(PxParser *parser, int8_t *offset) {
    PxTerm term;
    PX_TRY(parse_nested(parser, &term));
    PX_TRY(require_number(parser, &term, "an offset from this pixel, as in p[-1,0],"));
    if (term.number < -PX_EXPR_MAX_OFFSET || term.number > PX_EXPR_MAX_OFFSET)
        return PX_SYNTAX_ERROR(parser, term.span.start,
                               "the offset %d is past the limit of %d; a second stage can reach "
                               "further",
                               term.number, PX_EXPR_MAX_OFFSET);
    *offset = (int8_t)term.number;
    return PXL_OK;
}

static pxl_status parse_sample(PxParser *parser, int32_t plane, PxTerm *term) {
    PxExprValue sample = {PX_EXPR_SAMPLE, .number = plane};
    if (px_token_is(&parser->lexer, "[")) {
        PX_TRY(parse_offset(parser, &sample.dx));
        if (!px_token_is(&parser->lexer, ","))
            return px_expect(parser, ",", "here; a neighbour has two offsets, as in p[-1,0]");
        PX_TRY(parse_offset(parser, &sample.dy));
        PX_TRY(px_expect(parser, "]", "after the two offsets"));
    }
    sample.span = span_from(parser, term->span.start);
    return px_leaf_term(parser, sample, term);
}

static pxl_status parse_lookup(PxParser *parser, const PxName *table, PxTerm *term) {
    if (!px_token_is(&parser->lexer, "["))
        return px_expect(parser, "[", "here; a table is read with an index, as in t[p]");
    PxTerm index;
    PX_TRY(px_count_operation(parser));
    PX_TRY(parse_nested(parser, &index));
    PX_TRY(px_expect(parser, "]", "after the table's one index"));
    const PxTextSpan span = span_from(parser, term->span.start);
    if (index.value == PX_EXPR_NONE) {
        const int32_t entry = table->number + px_clamp(index.number, 0, table->length - 1);
        *term = px_number_term(parser->program->entries[entry], span);
        return PXL_OK;
    }
    const PxExprValue lookup = {PX_EXPR_LOOKUP,
                                {index.value},
                                .number = table->number,
                                .length = table->length,
                                .span = span};
    return add_value(parser, &lookup, term);
}

/* min and max take two values or more. clamp(v, low, high) is min(max(v, low), high). */
static pxl_status parse_call(PxParser *parser, const PxName *function, PxTerm *term) {
    const PxOperator op = (PxOperator)function->number;
    const uint32_t start = term->span.start, wanted = px_operand_count(op);
    if (!px_token_is(&parser->lexer, "("))
        return px_expect(parser, "(", "after the function's name");
    PxTerm pair[3];
    uint32_t count = 1;
    PX_TRY(parse_nested(parser, &pair[0]));
    for (; px_token_is(&parser->lexer, ","); count++) {
        if (wanted == 2)
            PX_TRY(px_count_operation(parser));
        PX_TRY(parse_nested(parser, &pair[1]));
        if (wanted == 2 || (wanted == 3 && count < 3))
            PX_TRY(px_combine(parser,
                              wanted == 2  ? op
                              : count == 1 ? PX_EXPR_MAX
                                           : PX_EXPR_MIN,
                              pair));
    }
    PX_TRY(px_expect(parser, ")", "after the function's values"));
    if (wanted == 2 ? count < 2 : count != wanted)
        return PX_SYNTAX_ERROR(parser, start, "%s takes %s", function->spelling,
                               wanted == 1   ? "one value"
                               : wanted == 2 ? "two values or more"
                                             : "three values: clamp(v, low, high)");
    pair[0].span = span_from(parser, start);
    if (wanted != 2)
        PX_TRY(px_count_operation(parser));
    if (wanted == 1)
        PX_TRY(px_combine(parser, op, pair));
    else if (pair[0].value != PX_EXPR_NONE)
        parser->program->values[pair[0].value].span = pair[0].span;
    *term = pair[0];
    return PXL_OK;
}

static pxl_status parse_name(PxParser *parser, PxTerm *term) {
    PxLexer *lexer = &parser->lexer;
    const PxName *name = px_find_name(parser);
    const PxTextSpan span = lexer->span;
    if (!name)
        return px_refuse_unknown_name(parser);
    if (name->kind == PX_NAME_KEYWORD)
        return PX_SYNTAX_ERROR(parser, span.start, "'%s' must start a statement; put ; before it",
                               name->spelling);
    PX_TRY(px_next_token(lexer));
    term->span = span;
    if (name->kind == PX_NAME_FUNCTION)
        return parse_call(parser, name, term);
    if (name->kind == PX_NAME_TABLE)
        return parse_lookup(parser, name, term);
    if (px_token_is(lexer, "("))
        return PX_SYNTAX_ERROR(parser, lexer->span.start,
                               "'%s' is no function; write * to multiply, or p[dx,dy] for a "
                               "neighbour",
                               name->spelling);
    if (name->kind == PX_NAME_IMAGE)
        return parse_sample(parser, PX_EXPR_IMAGE, term);
    if (name->kind == PX_NAME_CHANNEL) {
        PX_TRY(px_use_channel(parser, name, span.start));
        return parse_sample(parser, name->number % PX_EXPR_CHANNELS, term);
    }
    if (px_token_is(lexer, "["))
        return PX_SYNTAX_ERROR(parser, span.start,
                               "'%s' has no neighbours; only channels and the image have, so "
                               "compute it in a stage of its own",
                               name->spelling);
    if (name->kind == PX_NAME_GEOMETRY)
        return px_leaf_term(parser, (PxExprValue){(PxOperator)name->number, .span = span}, term);
    if (name->kind == PX_NAME_PARAMETER) {
        parser->parameters[name->number].is_used = true;
        return px_leaf_term(
            parser, (PxExprValue){PX_EXPR_PARAMETER, .number = name->number, .span = span}, term);
    }
    *term = (PxTerm){name->term.value, name->term.number, span};
    return PXL_OK;
}

static pxl_status parse_primary(PxParser *parser, PxTerm *term) {
    PxLexer *lexer = &parser->lexer;
    const PxTextSpan span = lexer->span;
    if (lexer->kind == PX_TOKEN_NAME)
        return parse_name(parser, term);
    if (lexer->kind == PX_TOKEN_NUMBER && lexer->number > INT32_MAX)
        return PX_SYNTAX_ERROR(parser, span.start,
                               "this number is past 32 signed bits; the largest is 2147483647");
    if (lexer->kind == PX_TOKEN_NUMBER) {
        *term = px_number_term((int32_t)lexer->number, span);
        return px_next_token(lexer);
    }
    if (lexer->kind == PX_TOKEN_END)
        return PX_SYNTAX_ERROR(parser, lexer->previous_end,
                               "the program ends where a value should follow");
    if (px_token_is(lexer, "["))
        return PX_SYNTAX_ERROR(
            parser, span.start,
            "'[' only follows a name; group with ( ), and write a table as 'table t = 0, 3, 9'");
    if (!px_token_is(lexer, "("))
        return PX_SYNTAX_ERROR(parser, span.start, "a value is missing before '%s'",
                               px_expr_quote(lexer->text, span).text);
    PX_TRY(parse_nested(parser, term));
    PX_TRY(px_expect(parser, ")", "here, or else an operator"));
    term->span = span_from(parser, span.start);
    return PXL_OK;
}

static pxl_status parse_unary(PxParser *parser, PxTerm *term) {
    PxLexer *lexer = &parser->lexer;
    const PxTextSpan span = lexer->span;
    const char sign = lexer->text[span.start];
    if (span.end != span.start + 1 || !strchr("+-!~", sign))
        return parse_primary(parser, term);
    PX_TRY(nest(parser));
    if (sign == '-' && lexer->kind == PX_TOKEN_NUMBER && lexer->number > INT32_MAX) {
        *term = px_number_term(INT32_MIN, (PxTextSpan){span.start, lexer->span.end});
        parser->nesting--;
        return px_next_token(lexer);
    }
    /* -v is 0 - v, ~v is -1 - v, and !v is 0 == v. */
    PxTerm pair[3] = {px_number_term(sign == '~' ? -1 : 0, span)};
    PX_TRY(parse_unary(parser, &pair[1]));
    parser->nesting--;
    if (pair[1].value != PX_EXPR_NONE)
        PX_TRY(px_count_operation(parser));
    PX_TRY(px_combine(parser,
                      sign == '!'   ? PX_EXPR_EQUAL
                      : sign == '+' ? PX_EXPR_ADD
                                    : PX_EXPR_SUB,
                      pair));
    *term = pair[0];
    return PXL_OK;
}

/* Remembers the first operation that is sound C, but seldom what its writer meant. `before` is the
 * operator that made `left`, or NULL. */
static void suspect(PxParser *parser, const Binary *before, const Binary *binary, PxTerm left,
                    PxTerm right) {
    const bool is_number = right.value == PX_EXPR_NONE;
    const char *advice = NULL;
    if (binary->precedence == ORDERING && before && before->precedence == ORDERING)
        advice = "compares the 0 or 1 of a comparison; for a range, write a < v && v < c";
    else if (binary->op == PX_EXPR_XOR && is_number && right.number == 2 &&
             right.span.end == right.span.start + 1)
        advice = "is an exclusive or; write v*v for a square, or ^ 0x2 to flip the bit";
    else if (binary->op == PX_EXPR_DIV && is_number && left.value == PX_EXPR_NONE &&
             left.number > 0 && left.number < right.number)
        advice = "is 0, since numbers are whole; multiply first and divide last";
    if (advice && !parser->program->doubt) {
        parser->program->doubt = advice;
        parser->program->doubted = span_from(parser, left.span.start);
    }
}

static pxl_status parse_binary(PxParser *parser, uint32_t least_precedence, PxTerm *term) {
    PX_TRY(parse_unary(parser, term));
    for (const Binary *binary, *before = NULL;
         (binary = find_binary(&parser->lexer)) != NULL && binary->precedence >= least_precedence;
         before = binary) {
        const uint32_t right = binary->rule != SWAPPED;
        PxTerm pair[3];
        pair[1 - right] = *term;
        PX_TRY(px_count_operation(parser));
        PX_TRY(px_next_token(&parser->lexer));
        if (binary->rule == LOGICAL)
            PX_TRY(px_combine_with(parser, PX_EXPR_UNEQUAL, &pair[0], 0));
        PX_TRY(parse_binary(parser, binary->precedence + 1U, &pair[right]));
        if (binary->rule == LOGICAL)
            PX_TRY(px_combine_with(parser, PX_EXPR_UNEQUAL, &pair[1], 0));
        suspect(parser, before, binary, *term, pair[right]);
        pair[0].span.start = term->span.start;
        PX_TRY(px_combine(parser, (PxOperator)binary->op, pair));
        *term = pair[0];
    }
    return PXL_OK;
}

/* A ladder of choices, each in the last branch of the one before, does not count as nesting. */
pxl_status px_parse_expression(PxParser *parser, PxTerm *term) {
    PX_TRY(parse_binary(parser, 1, term));
    if (!px_token_is(&parser->lexer, "?"))
        return PXL_OK;
    PxTerm parts[3] = {*term};
    PX_TRY(px_count_operation(parser));
    PX_TRY(parse_nested(parser, &parts[1]));
    PX_TRY(px_expect(parser, ":", "here; a choice is 'condition ? a : b'"));
    PX_TRY(px_parse_expression(parser, &parts[2]));
    PX_TRY(px_combine(parser, PX_EXPR_SELECT, parts));
    *term = parts[0];
    return PXL_OK;
}
