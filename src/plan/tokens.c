#include "plan/tokens.h"

#include <string.h>
#include <strings.h>

#include "base/names.h"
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

/* The same for a value that may be a formula, as in min(iw,640) or FFmpeg's min(iw\,640). */
static pxl_status read_size(const char **text, char **room, const char *stops, const char **word) {
    PX_TRY(read_word(text, room, stops, word));
    int32_t brackets = 0;
    for (const char *rest = *word;;) {
        for (; *rest != '\0'; rest++)
            brackets += (*rest == '(') - (*rest == ')');
        if (brackets <= 0 || **text != ',')
            break;
        (*room)[-1] = *(*text)++;
        PX_TRY(read_word(text, room, stops, &rest));
    }
    for (char *slash = *room - 1; slash-- > *word;)
        if (slash[0] == '\\' && slash[1] == ',')
            *slash = ' ';
    return PXL_OK;
}

/* Whether what follows a comma starts a stage, and not a table's entry. */
static bool starts_stage(const char *text) {
    const char first = text[strspn(text, SPACES)];
    return first == '\0' || (first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z');
}

/* A shell removes the quotes around a program, so it is read without them too. It then ends at a
 * colon that belongs to no `?`, or at a comma between it and a stage. */
static pxl_status read_program(const char **text, char **room, const char **program) {
    const char *at = *text + strspn(*text, SPACES);
    if (*at == '\'' || *at == '"' || *at == '@')
        return read_word(text, room, ":,", program);
    int32_t brackets = 0, choices = 0;
    for (; *at != '\0'; at++) {
        if ((*at == ':' && choices == 0) || (*at == ',' && brackets <= 0 && starts_stage(at + 1)))
            break;
        brackets += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        choices += (*at == '?') - (*at == ':');
        if (*at == '#') /* a comment on the last line ends where a plain value would */
            at += strcspn(at, strpbrk(at, "\r\n") ? "\r\n" : ":,") - 1;
    }
    *program = *room;
    *room = mempcpy(*room, *text, (size_t)(at - *text));
    *(*room)++ = '\0';
    *text = at;
    return PXL_OK;
}

static bool starts_with_key(const char *text, const char *key) {
    text += strspn(text, SPACES);
    return strncasecmp(text, key, strlen(key)) == 0 && text[strlen(key)] == '=';
}

pxl_status px_read_name(const char **text, char **room, PxTokens *tokens) {
    tokens->count = 0;
    return read_word(text, room, "=:,", &tokens->name);
}

pxl_status px_read_arguments(const char **text, char **room, const char *program_key,
                             PxTokens *tokens) {
    pxl_status (*const read_value)(const char **, char **, const char *, const char **) =
        px_find_word(tokens->name, "scale resize crop") >= 0 ? read_size : read_word;
    while (**text == '=' || **text == ':') {
        if (tokens->count == PX_MAX_ARGUMENTS)
            return px_fail(PXL_ERROR_USAGE, "%s: too many values; the limit is %d", tokens->name,
                           PX_MAX_ARGUMENTS);
        PxArgument *argument = &tokens->argument[tokens->count++];
        const bool follows_name = *(*text)++ == '=';
        argument->key = NULL;
        if (program_key && starts_with_key(*text, program_key)) {
            *text = strchr(*text, '=') + 1;
            argument->key = program_key;
        }
        if (program_key && (follows_name || argument->key)) {
            PX_TRY(read_program(text, room, &argument->value));
            continue;
        }
        PX_TRY(read_value(text, room, "=:,", &argument->value));
        if (**text == '=') {
            ++*text;
            argument->key = argument->value;
            PX_TRY(read_value(text, room, ":,", &argument->value));
        }
    }
    return PXL_OK;
}
