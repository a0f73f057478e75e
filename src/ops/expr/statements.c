/* Statements: declarations, assignments and the last bare value. */
#include <string.h>

#include "base/maths.h"
#include "ops/expr/parsing.h"

/* An operation becomes at most five values, and there are 900 different neighbours. */
enum { MOST_VALUES = 8192 };

/* What the statements so far have set up, apart from names. */
typedef struct Statements {
    PxParser parser;
    int32_t *entries;
    PxName *states[PX_EXPR_MAX_STATES];
    uint32_t state_count;
    PxTerm channels[PX_EXPR_CHANNELS];
    bool is_assigned[PX_EXPR_CHANNELS], has_bare_value;
    PxTerm bare_value;
} Statements;

static pxl_status saturate_state(PxParser *parser, PxTerm *term) {
    PX_TRY(px_count_operation(parser));
    PX_TRY(px_combine_with(parser, PX_EXPR_MAX, term, 0));
    return px_combine_with(parser, PX_EXPR_MIN, term, UINT16_MAX);
}

/* Adds the name, and passes over it and the `=`. The name is unknown until `finish_name`, so that
 * its own first value cannot use it. */
static pxl_status start_name(PxParser *parser, PxNameKind kind, PxName **name) {
    PX_TRY(px_add_name(parser, kind, name));
    parser->name_count--;
    PX_TRY(px_next_token(&parser->lexer));
    return px_expect(parser, "=", "after the name, with its first value");
}

static void finish_name(PxParser *parser) {
    parser->name_count++;
}

static bool ends_statement(const PxLexer *lexer) {
    return lexer->kind == PX_TOKEN_BREAK || lexer->kind == PX_TOKEN_END;
}

static pxl_status parse_table(Statements *all) {
    PxParser *parser = &all->parser;
    PxProgram *program = parser->program;
    /* An entry takes at least two bytes of the text. */
    if (!all->entries)
        all->entries = PX_NEW(parser->arena, int32_t, strlen(program->text) / 2 + 1);
    if (!all->entries)
        return px_out_of_memory();
    program->entries = all->entries;
    PxName *table = NULL;
    PX_TRY(start_name(parser, PX_NAME_TABLE, &table));
    table->number = (int32_t)program->entry_count;
    do {
        PX_TRY(px_parse_constant(parser, "a table's entry", &all->entries[program->entry_count]));
        program->entry_count++;
        table->length++;
        if (!ends_statement(&parser->lexer))
            PX_TRY(px_expect(parser, ",", "between the table's entries"));
    } while (!ends_statement(&parser->lexer));
    finish_name(parser);
    return PXL_OK;
}

static pxl_status parse_state(Statements *all) {
    PxParser *parser = &all->parser;
    const PxTextSpan span = parser->lexer.span;
    if (all->state_count == PX_EXPR_MAX_STATES)
        return PX_SYNTAX_ERROR(parser, span.start,
                               "the program is past the limit of %d states; a second stage can "
                               "have more",
                               PX_EXPR_MAX_STATES);
    PxName *state = NULL;
    PX_TRY(start_name(parser, PX_NAME_STATE, &state));
    state->number = PX_EXPR_FIRST_STATE + (int32_t)all->state_count;
    PxTerm parts[3];
    PX_TRY(px_parse_expression(parser, &parts[1]));
    PX_TRY(saturate_state(parser, &parts[1]));
    const PxExprValue is_first = {PX_EXPR_PARAMETER, .number = PX_EXPR_FIRST_FRAME_VALUE,
                                  .span = span};
    PX_TRY(px_leaf_term(parser, is_first, &parts[0]));
    PX_TRY(px_leaf_term(
        parser, (PxExprValue){PX_EXPR_SAMPLE, .number = state->number, .span = span}, &parts[2]));
    PX_TRY(px_combine(parser, PX_EXPR_SELECT, parts));
    state->term = parts[0];
    all->states[all->state_count++] = state;
    finish_name(parser);
    return PXL_OK;
}

static pxl_status parse_parameter(PxParser *parser) {
    PxLexer *lexer = &parser->lexer;
    const uint32_t at = lexer->span.start;
    PxName *name = px_find_name(parser);
    if (!name || name->kind != PX_NAME_PARAMETER) {
        PX_TRY(px_add_name(parser, PX_NAME_PARAMETER, &name));
        return PX_SYNTAX_ERROR(parser, at,
                               "the parameter '%s' has no value; add :%s=NUMBER to the stage",
                               name->spelling, name->spelling);
    }
    PxRange *range = &parser->parameters[name->number].range;
    PX_TRY(px_next_token(lexer));
    PX_TRY(px_expect(parser, "=", "after the name"));
    PX_TRY(px_parse_constant(parser, "the end of a range", &range->low));
    PX_TRY(px_expect(parser, "..", "here; param gives a range, as in 'param k = -1000..1000'"));
    PX_TRY(px_parse_constant(parser, "the end of a range", &range->high));
    if (range->low > range->high)
        return PX_SYNTAX_ERROR(parser, at, "the range of '%s' is empty; write the lower end first",
                               name->spelling);
    return PXL_OK;
}

static pxl_status parse_assignment(Statements *all, bool is_compound, PxOperator op) {
    PxParser *parser = &all->parser;
    const uint32_t at = parser->lexer.span.start;
    PxName *name = px_find_name(parser);
    if (!name && is_compound)
        return px_refuse_unknown_name(parser);
    if (!name || (name->kind != PX_NAME_CHANNEL && name->kind < PX_NAME_STATE)) {
        PX_TRY(start_name(parser, PX_NAME_LOCAL, &name));
        PX_TRY(px_parse_expression(parser, &name->term));
        finish_name(parser);
        return PXL_OK;
    }
    PxTerm pair[3];
    PX_TRY(px_parse_expression(parser, &pair[0])); /* the name alone */
    PX_TRY(px_next_token(&parser->lexer));
    PX_TRY(px_parse_expression(parser, &pair[is_compound]));
    if (is_compound) {
        PX_TRY(px_count_operation(parser));
        PX_TRY(px_combine(parser, op, pair));
    }
    if (name->kind == PX_NAME_STATE)
        PX_TRY(saturate_state(parser, &pair[0]));
    if (name->kind != PX_NAME_CHANNEL) {
        name->term = pair[0];
        return PXL_OK;
    }
    all->channels[name->number % PX_EXPR_CHANNELS] = pair[0];
    all->is_assigned[name->number % PX_EXPR_CHANNELS] = true;
    return px_use_channel(parser, name, at);
}

static pxl_status parse_statement(Statements *all) {
    PxParser *parser = &all->parser;
    PxLexer *lexer = &parser->lexer, ahead = *lexer;
    if (lexer->kind == PX_TOKEN_NAME) {
        PX_TRY(px_next_token(&ahead));
        PxOperator op = PX_EXPR_ADD;
        const bool is_compound = px_is_compound_assignment(&ahead, &op);
        if (is_compound || px_token_is(&ahead, "="))
            return parse_assignment(all, is_compound, op);
    }
    const bool is_table = px_token_is(lexer, "table"), is_state = px_token_is(lexer, "state");
    if (is_table || is_state || px_token_is(lexer, "param")) {
        *lexer = ahead;
        return is_table ? parse_table(all) : is_state ? parse_state(all) : parse_parameter(parser);
    }
    all->has_bare_value = true;
    return px_parse_expression(parser, &all->bare_value);
}

static pxl_status refuse_rest(const PxParser *parser) {
    const PxLexer *lexer = &parser->lexer;
    const char *advice = "put an operator or ; before it";
    if (px_token_is(lexer, "="))
        advice = "only a name can be assigned, and comparing takes '=='";
    else if (px_token_is(lexer, ")") || px_token_is(lexer, "]"))
        advice = "it closes no bracket";
    else if (px_token_is(lexer, ":"))
        advice = "write a choice as 'condition ? a : b'";
    else if (px_token_is(lexer, ","))
        advice = "numbers are whole, statements end in ; and a list is 'table t = 0, 3, 9'";
    return px_refuse_token(parser, advice);
}

static pxl_status parse_statements(Statements *all) {
    PxParser *parser = &all->parser;
    PxLexer *lexer = &parser->lexer;
    for (;;) {
        do
            PX_TRY(px_next_token(lexer));
        while (lexer->kind == PX_TOKEN_BREAK);
        if (lexer->kind == PX_TOKEN_END)
            return PXL_OK;
        if (all->has_bare_value)
            return PX_SYNTAX_ERROR(parser, all->bare_value.span.start,
                                   "'%s' is a bare value, which only the last statement may be; "
                                   "give it a name, or end the line with an operator to go on",
                                   px_expr_quote(lexer->text, all->bare_value.span).text);
        PX_TRY(parse_statement(all));
        if (!ends_statement(lexer))
            return refuse_rest(parser);
    }
}

static pxl_status set_result(PxParser *parser, int32_t plane, PxTerm term) {
    PX_TRY(px_give_value(parser, &term));
    parser->program->result[plane] = term.value;
    return PXL_OK;
}

static pxl_status set_results(Statements *all) {
    PxParser *parser = &all->parser;
    PxProgram *program = parser->program;
    for (int32_t plane = 0; plane < PX_EXPR_PLANES; plane++)
        program->result[plane] = PX_EXPR_NONE;
    for (uint32_t i = 0; i < all->state_count; i++)
        PX_TRY(set_result(parser, all->states[i]->number, all->states[i]->term));
    program->makes_gray = all->has_bare_value && program->channels != PX_CHANNELS_P;
    if (all->has_bare_value)
        return set_result(parser, 0, all->bare_value);
    if (!all->is_assigned[0] && !all->is_assigned[1] && !all->is_assigned[2])
        return PX_SYNTAX_ERROR(parser, parser->lexer.previous_end,
                               "the program gives no result; end it with a bare value, as in "
                               "'p/2', or assign a channel, as in 'r = 0'");
    for (int32_t plane = 0; plane < PX_EXPR_CHANNELS; plane++)
        if (all->is_assigned[plane])
            PX_TRY(set_result(parser, plane, all->channels[plane]));
    return PXL_OK;
}

pxl_status px_expr_parse(PxArena *arena, const char *text, PxExprParameter *parameters,
                         uint32_t parameter_count, PxProgram *program) {
    const size_t bytes = strlen(text);
    const uint32_t capacity = (uint32_t)PX_MIN(3 * bytes + 1, (size_t)MOST_VALUES);
    *program = (PxProgram){text, PX_NEW(arena, PxExprValue, capacity)};
    if (!program->values)
        return px_out_of_memory();
    Statements all = {{arena, {text}, program, capacity, parameters}};
    PX_TRY(px_open_scope(&all.parser, parameter_count, bytes));
    PX_TRY(parse_statements(&all));
    PX_TRY(set_results(&all));
    for (const PxExprParameter *own = parameters; own < parameters + parameter_count; own++)
        if (own->value < own->range.low || own->value > own->range.high)
            return px_fail(PXL_ERROR_USAGE,
                           "%s=%d is outside the parameter's range, %d to %d; to allow it, write "
                           "'param %s = %d..%d' in the program",
                           own->name, own->value, own->range.low, own->range.high, own->name,
                           PX_MIN(own->value, own->range.low), PX_MAX(own->value, own->range.high));
    return PXL_OK;
}
