#include "plan/tokens.h"

#include <string.h>

#include "base/status.h"

static const char SPACES[] = " \t\r\n";

static pxl_status read_quoted(const char **text, char **room) {
    const char quote = *(*text)++;
    for (; **text != quote; ++*text) {
        if (**text == '\0')
            return px_fail(PXL_ERROR_USAGE, "a quote in the stages is never closed; add a %c",
                           quote);
        if (**text == '\\' && ((*text)[1] == quote || (*text)[1] == '\\'))
            ++*text;
        *(*room)++ = **text;
    }
    ++*text;
    return PXL_OK;
}

/* Up to one of `stops` outside quotes, without the spaces around it. */
static pxl_status read_word(const char **text, char **room, const char *stops, const char **word) {
    *text += strspn(*text, SPACES);
    *word = *room;
    char *end = *room;
    if (**text == '\'' || **text == '"') {
        PX_TRY(read_quoted(text, room));
        end = *room;
    }
    for (; **text != '\0' && !strchr(stops, **text); ++*text) {
        *(*room)++ = **text;
        if (!strchr(SPACES, **text))
            end = *room;
    }
    *end = '\0';
    *room = end + 1;
    return PXL_OK;
}

pxl_status px_read_tokens(const char **text, char **room, PxTokens *tokens) {
    tokens->count = 0;
    PX_TRY(read_word(text, room, "=:,", &tokens->name));
    while (**text == '=' || **text == ':') {
        if (tokens->count == PX_MAX_ARGUMENTS)
            return px_fail(PXL_ERROR_USAGE, "%s: too many values", tokens->name);
        PxArgument *argument = &tokens->argument[tokens->count++];
        ++*text;
        argument->key = NULL;
        PX_TRY(read_word(text, room, "=:,", &argument->value));
        if (**text == '=') {
            ++*text;
            argument->key = argument->value;
            PX_TRY(read_word(text, room, ":,", &argument->value));
        }
    }
    return PXL_OK;
}
