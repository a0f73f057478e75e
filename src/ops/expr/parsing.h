/* What the parser's files share: statements.c, expressions.c and scope.c. */
#pragma once

#include "ops/expr/lexer.h"
#include "ops/expr/parser.h"

/* A parsed expression. A number gets no value until an operator needs one, so tables take none. */
typedef struct PxTerm {
    uint16_t value; /* PX_EXPR_NONE for a number */
    int32_t number;
    PxTextSpan span;
} PxTerm;

typedef enum PxNameKind {
    PX_NAME_CHANNEL, /* `number` is its set times PX_EXPR_CHANNELS, plus its plane */
    PX_NAME_IMAGE,
    PX_NAME_GEOMETRY, /* `number` is its operator, as for a function */
    PX_NAME_FUNCTION,
    PX_NAME_KEYWORD,
    PX_NAME_PARAMETER, /* from here on they are the user's; `number` is its index */
    PX_NAME_TABLE,     /* `number` is its first entry */
    PX_NAME_STATE,     /* `number` is its plane */
    PX_NAME_LOCAL
} PxNameKind;

typedef struct PxName {
    const char *spelling;
    PxNameKind kind;
    int32_t number, length;
    PxTerm term; /* of a state or a local, as last assigned */
} PxName;

typedef struct PxParser {
    PxArena *arena;
    PxLexer lexer;
    PxProgram *program;
    uint32_t capacity; /* of its values */
    PxExprParameter *parameters;
    PxName *names;
    uint32_t name_count, name_capacity;
    const PxName *first_channel;
    uint32_t nesting, operations;
} PxParser;

#define PX_SYNTAX_ERROR(parser, at, ...) \
    (px_expr_fail(PXL_ERROR_USAGE, (parser)->lexer.text, at, __VA_ARGS__), PXL_ERROR_USAGE)

static inline PxTerm px_number_term(int32_t number, PxTextSpan span) {
    return (PxTerm){PX_EXPR_NONE, number, span};
}

/* scope.c. The names start as the built-in ones and the parameters. */
pxl_status px_open_scope(PxParser *parser, uint32_t parameter_count, size_t text_bytes);
/* The name that the current token spells, or NULL. */
PxName *px_find_name(const PxParser *parser);
/* Adds the current token as a name, which must be new. */
pxl_status px_add_name(PxParser *parser, PxNameKind kind, PxName **added);
/* For the current token, which is no known name. */
pxl_status px_refuse_unknown_name(const PxParser *parser);
/* Holds the program to one set of channels. */
pxl_status px_use_channel(PxParser *parser, const PxName *channel, uint32_t at);

/* expressions.c */
pxl_status px_parse_expression(PxParser *parser, PxTerm *term);
/* An expression that must be the same for every pixel. `what` names it in a message. */
pxl_status px_parse_constant(PxParser *parser, const char *what, int32_t *number);
/* Says that the current token is not expected, with `advice` unless the word has its own. */
pxl_status px_refuse_token(const PxParser *parser, const char *advice);
/* Passes over this symbol, or says that it is missing `where`. */
pxl_status px_expect(PxParser *parser, const char *symbol, const char *where);
pxl_status px_count_operation(PxParser *parser);
/* Gives the term a value if it lacks one. */
pxl_status px_give_value(PxParser *parser, PxTerm *term);
pxl_status px_leaf_term(PxParser *parser, PxExprValue leaf, PxTerm *term);
/* Replaces operands[0] with the operator applied to the operands. It spans from there to the last
 * token that was passed. */
pxl_status px_combine(PxParser *parser, PxOperator op, PxTerm *operands);
/* The same with a number as the second operand. */
pxl_status px_combine_with(PxParser *parser, PxOperator op, PxTerm *term, int32_t number);
/* Whether the current token is one such as `+=`, and for which operator. */
bool px_is_compound_assignment(const PxLexer *lexer, PxOperator *op);
