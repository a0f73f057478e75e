/* A program's text, cut into tokens. */
#pragma once

#include "ops/expr/program.h"

typedef enum PxTokenKind {
    PX_TOKEN_END,
    PX_TOKEN_BREAK, /* a semicolon, or a line end that ends a statement */
    PX_TOKEN_NUMBER,
    PX_TOKEN_NAME,
    PX_TOKEN_SYMBOL
} PxTokenKind;

/* Zeroed apart from `text`, it stands before the first token. */
typedef struct PxLexer {
    const char *text;
    PxTokenKind kind;
    PxTextSpan span;
    uint32_t previous_end;
    uint32_t number;  /* at most 2^31 */
    int32_t brackets; /* that are open */
} PxLexer;

pxl_status px_next_token(PxLexer *lexer);
/* Whether the token is this name or symbol. */
bool px_token_is(const PxLexer *lexer, const char *spelling);
/* The length of the name that `text` starts with, or 0. */
uint32_t px_name_length(const char *text);

/* habits.c. How to mend what belongs to another language, or NULL. The first is for the current
 * token, and the second for text that starts with neither a name nor a number. */
const char *px_advice_for_word(const PxLexer *lexer);
const char *px_advice_for_symbol(const char *text);
