/* The names that a program can use. They are case-sensitive, as in C. */
#include <string.h>

#include "base/maths.h"
#include "base/names.h"
#include "ops/expr/parsing.h"

enum { MOST_NAMES = 1024 };

static const struct {
    char spelling[7];
    uint8_t kind, number;
} built_in[] = {
    {"p", PX_NAME_CHANNEL, PX_CHANNELS_P *PX_EXPR_CHANNELS},
    {"r", PX_NAME_CHANNEL, PX_CHANNELS_RGB *PX_EXPR_CHANNELS},
    {"g", PX_NAME_CHANNEL, PX_CHANNELS_RGB *PX_EXPR_CHANNELS + 1},
    {"b", PX_NAME_CHANNEL, PX_CHANNELS_RGB *PX_EXPR_CHANNELS + 2},
    {"luma", PX_NAME_CHANNEL, PX_CHANNELS_YUV *PX_EXPR_CHANNELS},
    {"cb", PX_NAME_CHANNEL, PX_CHANNELS_YUV *PX_EXPR_CHANNELS + 1},
    {"cr", PX_NAME_CHANNEL, PX_CHANNELS_YUV *PX_EXPR_CHANNELS + 2},
    {"image", PX_NAME_IMAGE, PX_EXPR_IMAGE},
    {"x", PX_NAME_GEOMETRY, PX_EXPR_X},
    {"y", PX_NAME_GEOMETRY, PX_EXPR_Y},
    {"width", PX_NAME_GEOMETRY, PX_EXPR_WIDTH},
    {"height", PX_NAME_GEOMETRY, PX_EXPR_HEIGHT},
    {"min", PX_NAME_FUNCTION, PX_EXPR_MIN},
    {"max", PX_NAME_FUNCTION, PX_EXPR_MAX},
    {"abs", PX_NAME_FUNCTION, PX_EXPR_ABS},
    {"sqrt", PX_NAME_FUNCTION, PX_EXPR_SQRT},
    {"clamp", PX_NAME_FUNCTION, PX_EXPR_SELECT}, /* the one that takes three values */
    {"table", PX_NAME_KEYWORD, 0},
    {"state", PX_NAME_KEYWORD, 0},
    {"param", PX_NAME_KEYWORD, 0},
};

static pxl_status add_parameter(PxParser *parser, uint32_t index) {
    PxExprParameter *parameter = &parser->parameters[index];
    const char *key = parameter->name;
    if (*key == '\0' || px_name_length(key) != strlen(key))
        return px_fail(PXL_ERROR_USAGE,
                       "'%s' cannot name a parameter; use letters, digits and _, and start with a "
                       "letter",
                       key);
    for (const PxName *name = parser->names; name < parser->names + parser->name_count; name++)
        if (strcmp(name->spelling, key) == 0)
            return px_fail(PXL_ERROR_USAGE, "'%s' is %s; give the parameter another name%s", key,
                           name->kind == PX_NAME_PARAMETER ? "given twice" : "a built-in name",
                           name->kind == PX_NAME_CHANNEL
                               ? ", or set the channel inside the program, as in 'r = b; b = r'"
                               : "");
    parameter->range = (PxRange){0, UINT8_MAX};
    parameter->is_used = false;
    parser->names[parser->name_count++] = (PxName){key, PX_NAME_PARAMETER, (int32_t)index};
    return PXL_OK;
}

pxl_status px_open_scope(PxParser *parser, uint32_t parameter_count, size_t text_bytes) {
    parser->name_capacity = (uint32_t)(PX_COUNT(built_in) + parameter_count +
                                       PX_MIN(text_bytes / 2 + 1, (size_t)MOST_NAMES));
    parser->names = PX_NEW(parser->arena, PxName, parser->name_capacity);
    if (!parser->names)
        return px_out_of_memory();
    for (size_t i = 0; i < PX_COUNT(built_in); i++)
        parser->names[parser->name_count++] =
            (PxName){built_in[i].spelling, (PxNameKind)built_in[i].kind, built_in[i].number};
    for (uint32_t i = 0; i < parameter_count; i++)
        PX_TRY(add_parameter(parser, i));
    return PXL_OK;
}

PxName *px_find_name(const PxParser *parser) {
    for (uint32_t i = 0; parser->lexer.kind == PX_TOKEN_NAME && i < parser->name_count; i++)
        if (px_token_is(&parser->lexer, parser->names[i].spelling))
            return &parser->names[i];
    return NULL;
}

pxl_status px_add_name(PxParser *parser, PxNameKind kind, PxName **added) {
    const PxLexer *lexer = &parser->lexer;
    const PxName *known = px_find_name(parser);
    if (lexer->kind != PX_TOKEN_NAME)
        return PX_SYNTAX_ERROR(parser, lexer->span.start, "a name is missing here");
    if (known)
        return PX_SYNTAX_ERROR(parser, lexer->span.start, "'%s' is %s; choose another name",
                               known->spelling,
                               known->kind < PX_NAME_PARAMETER    ? "built in"
                               : known->kind == PX_NAME_PARAMETER ? "a parameter"
                                                                  : "in use already");
    if (parser->name_count == parser->name_capacity)
        return PX_SYNTAX_ERROR(parser, lexer->span.start,
                               "the program is past the limit of %d names; use some again",
                               MOST_NAMES);
    const size_t length = lexer->span.end - lexer->span.start;
    char *spelling = px_arena_array(parser->arena, length + 1, 1);
    if (!spelling)
        return px_out_of_memory();
    *added = &parser->names[parser->name_count++];
    **added = (PxName){memcpy(spelling, lexer->text + lexer->span.start, length), kind};
    return PXL_OK;
}

pxl_status px_refuse_unknown_name(const PxParser *parser) {
    const PxLexer *lexer = &parser->lexer;
    const PxQuote typed = px_expr_quote(lexer->text, lexer->span);
    const char *advice = px_advice_for_word(lexer);
    if (advice)
        return PX_SYNTAX_ERROR(parser, lexer->span.start, "unknown name '%s'; %s", typed.text,
                               advice);
    const char *next = lexer->text + lexer->span.end;
    if (next[strspn(next, " ")] == '(')
        return PX_SYNTAX_ERROR(parser, lexer->span.start,
                               "unknown function '%s'; there are min, max, abs, clamp and sqrt, "
                               "and a table can stand for any other",
                               typed.text);
    /* Every short name is close to some other, so those are offered only for a wrong case. */
    PxGuess guess = {.typed = typed.text};
    for (const PxName *name = parser->names; name < parser->names + parser->name_count; name++)
        if (strlen(typed.text) > 2 || px_same_name(typed.text, name->spelling))
            px_guess_offer(&guess, name->spelling);
    if (guess.best)
        return PX_SYNTAX_ERROR(parser, lexer->span.start, "unknown name '%s'; %s", typed.text,
                               px_guess_advice(&guess, ""));
    return PX_SYNTAX_ERROR(parser, lexer->span.start,
                           "unknown name '%s'; assign it first, or give it to the stage as a "
                           "parameter, as in :%s=30",
                           typed.text, typed.text);
}

pxl_status px_use_channel(PxParser *parser, const PxName *channel, uint32_t at) {
    const PxChannelSet set = (PxChannelSet)(channel->number / PX_EXPR_CHANNELS);
    if (parser->first_channel && set != parser->program->channels)
        return PX_SYNTAX_ERROR(parser, at,
                               "the channel '%s' cannot be mixed with '%s'; use one of the sets "
                               "p, r g b and luma cb cr, and other names for locals",
                               channel->spelling, parser->first_channel->spelling);
    parser->first_channel = channel;
    parser->program->channels = set;
    return PXL_OK;
}
