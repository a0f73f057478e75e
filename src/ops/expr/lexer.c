#include "ops/expr/lexer.h"

#include <stdlib.h>
#include <string.h>

#include "base/maths.h"

#define DIGITS "0123456789"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

static const char NO_BREAK_SPACE[] = "\xc2\xa0";

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

uint32_t px_name_length(const char *text) {
    return is_digit(*text) ? 0 : (uint32_t)strspn(text, NAME_LETTERS);
}

bool px_token_is(const PxLexer *lexer, const char *spelling) {
    for (uint32_t i = lexer->span.start; i < lexer->span.end; i++)
        if (lexer->text[i] != *spelling++)
            return false;
    return *spelling == '\0';
}

/* Skips spaces, comments and line ends. `line_end` is the first of those, or NULL. */
static const char *skip_space(const char *at, const char **line_end) {
    for (*line_end = NULL;;) {
        at += strspn(at, " \t\f");
        if (*at == '#') {
            at += strcspn(at, "\r\n");
        } else if (*at == '\r' || *at == '\n') {
            *line_end = *line_end ? *line_end : at;
            at++;
        } else if (starts_with(at, NO_BREAK_SPACE)) {
            at += strlen(NO_BREAK_SPACE);
        } else {
            return at;
        }
    }
}

/* A statement goes on within brackets, after an operator, and before an operator that no statement
 * can start with. */
static bool line_end_breaks(const PxLexer *lexer, const char *next) {
    const bool after_value =
        lexer->kind == PX_TOKEN_NUMBER || lexer->kind == PX_TOKEN_NAME ||
        (lexer->kind == PX_TOKEN_SYMBOL && (px_token_is(lexer, ")") || px_token_is(lexer, "]")));
    const bool before_operator =
        strspn(next, "*/%&|^<>?:,") > 0 || starts_with(next, "==") || starts_with(next, "!=");
    return lexer->brackets == 0 && after_value && !before_operator;
}

/* Shows how to scale by the number's own leading digits. */
static pxl_status refuse_decimal(const PxLexer *lexer) {
    enum { MOST_DIGITS = 7 };
    const char *start = lexer->text + lexer->span.start;
    const size_t whole = strspn(start, DIGITS), decimals = strspn(start + whole + 1, DIGITS);
    const PxTextSpan span = {lexer->span.start,
                             lexer->span.start + (uint32_t)(whole + 1 + decimals)};
    uint32_t digits = 0, scale = 1;
    for (size_t i = 0; i <= whole + decimals && i < MOST_DIGITS; i++) {
        digits = i == whole ? digits : 10 * digits + (uint32_t)(start[i] - '0');
        scale *= i > whole ? 10 : 1;
    }
    const PxQuote quote = px_expr_quote(lexer->text, span);
    if (scale == 1 || digits % scale == 0)
        return px_expr_fail(PXL_ERROR_USAGE, lexer->text, span.start,
                            "'%s' has a decimal point, and numbers are whole; leave it out",
                            quote.text);
    const bool divides = lexer->previous_end > 0 && lexer->text[lexer->previous_end - 1] == '/';
    return px_expr_fail(PXL_ERROR_USAGE, lexer->text, span.start,
                        "'%s' has a decimal point, and numbers are whole; multiply first and then "
                        "divide, so that v %c %s becomes v * %u / %u",
                        quote.text, divides ? '/' : '*', quote.text, divides ? scale : digits,
                        divides ? digits : scale);
}

static pxl_status read_number(PxLexer *lexer) {
    const char *start = lexer->text + lexer->span.start;
    const char *point = start + strspn(start, DIGITS);
    if (point[0] == '.' && point[1] != '.')
        return refuse_decimal(lexer);
    char *end = NULL;
    const bool is_hex = starts_with(start, "0x") || starts_with(start, "0X");
    const unsigned long long number = strtoull(start, &end, is_hex ? 16 : 10);
    lexer->kind = PX_TOKEN_NUMBER;
    lexer->span.end += (uint32_t)strspn(start, NAME_LETTERS);
    lexer->number = (uint32_t)number;
    const char *fault = NULL;
    if (end != lexer->text + lexer->span.end)
        fault = "is neither a name nor a number, such as 1000 or 0xff; to multiply, write *, as "
                "in 2*p";
    else if (number > (uint32_t)INT32_MAX + 1)
        fault = "is past 32 signed bits; the largest number is 2147483647";
    if (!fault)
        return PXL_OK;
    return px_expr_fail(PXL_ERROR_USAGE, lexer->text, lexer->span.start, "'%s' %s",
                        px_expr_quote(lexer->text, lexer->span).text, fault);
}

static pxl_status read_symbol(PxLexer *lexer) {
    static const char *const long_symbols[] = {
        "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
        "..",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^="};
    const char *at = lexer->text + lexer->span.start;
    const char *advice = px_advice_for_symbol(at);
    if (advice)
        return px_expr_fail(PXL_ERROR_USAGE, lexer->text, lexer->span.start, "%s", advice);
    lexer->kind = *at == ';' ? PX_TOKEN_BREAK : PX_TOKEN_SYMBOL;
    for (size_t i = 0; i < PX_COUNT(long_symbols); i++) {
        if (starts_with(at, long_symbols[i])) {
            lexer->span.end += (uint32_t)strlen(long_symbols[i]);
            return PXL_OK;
        }
    }
    if (!strchr("+-*/%&|^~!<>=?:,;()[]", *at))
        return px_expr_fail(PXL_ERROR_USAGE, lexer->text, lexer->span.start,
                            "'%c' (byte %d) has no meaning in a program; remove it", *at, *at);
    lexer->brackets += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    lexer->span.end++;
    return PXL_OK;
}

pxl_status px_next_token(PxLexer *lexer) {
    const char *line_end = NULL;
    const char *at = skip_space(lexer->text + lexer->span.end, &line_end);
    const bool breaks = line_end && line_end_breaks(lexer, at);
    const uint32_t start = (uint32_t)((breaks ? line_end : at) - lexer->text);
    lexer->previous_end = lexer->span.end;
    lexer->span = (PxTextSpan){start, start};
    if (breaks || *at == '\0') {
        lexer->kind = breaks ? PX_TOKEN_BREAK : PX_TOKEN_END;
        return PXL_OK;
    }
    if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1])))
        return read_number(lexer);
    if (px_name_length(at) == 0)
        return read_symbol(lexer);
    lexer->kind = PX_TOKEN_NAME;
    lexer->span.end += px_name_length(at);
    return PXL_OK;
}
