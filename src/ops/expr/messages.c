/* Pointing at a place in a program. */
#include <string.h>

#include "ops/expr/program.h"

pxl_status px_expr_fail(pxl_status status, const char *text, uint32_t at, const char *format, ...) {
    uint32_t line = 1, column = 1;
    for (uint32_t i = 0; i < at; i++) {
        const bool ends_line = text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
        line += ends_line;
        const bool starts_character = (text[i] & 0xc0) != 0x80; /* in UTF-8 */
        column = ends_line ? 1 : column + starts_character;
    }
    PxReason message;
    va_list arguments;
    va_start(arguments, format);
    px_format_line(message, format, arguments);
    va_end(arguments);
    return px_fail(status, "line %u, column %u: %s", line, column, message);
}

PxQuote px_expr_quote(const char *text, PxTextSpan span) {
    enum { KEPT = 28 }; /* at each end */
    PxQuote quote;
    const int length = (int)(span.end - span.start);
    if (length < (int)sizeof quote.text)
        (void)snprintf(quote.text, sizeof quote.text, "%.*s", length, text + span.start);
    else
        (void)snprintf(quote.text, sizeof quote.text, "%.*s ... %.*s", KEPT, text + span.start,
                       KEPT, text + span.end - KEPT);
    for (char *letter = quote.text; *letter != '\0'; letter++)
        if (*letter < ' ' || *letter > '~')
            *letter = ' ';
    return quote;
}
