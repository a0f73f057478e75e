#include "probe/signature.h"

#include <stdio.h>
#include <string.h>

#include "base/maths.h"

/* A word, a quoted text or one other character. It is empty at the end of the source. */
typedef struct Token {
    const char *at;
    size_t length;
} Token;

static bool is_word_letter(char letter) {
    return letter == '_' || (letter >= '0' && letter <= '9') ||
           ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

static const char *skip_block_comment(const char *at) {
    for (at += 2; *at != '\0'; at++)
        if (at[0] == '*' && at[1] == '/')
            return at + 2;
    return at;
}

/* Skips a directive or a line comment. A backslash continues either. */
static const char *skip_line(const char *at) {
    bool in_comment = false;
    while (*at != '\0' && *at != '\n' && *at != '\r') {
        in_comment |= at[0] == '/' && at[1] == '/';
        if (!in_comment && at[0] == '/' && at[1] == '*')
            at = skip_block_comment(at);
        else if (at[0] == '\\' && at[1] != '\0')
            at += at[1] == '\r' && at[2] == '\n' ? 3 : 2;
        else
            at++;
    }
    return at;
}

static Token token_after(Token before) {
    const char *at = before.at + before.length;
    for (;;) {
        at += strspn(at, " \t\r\n\f\v\\");
        if (at[0] == '/' && at[1] == '*')
            at = skip_block_comment(at);
        else if (at[0] == '#' || (at[0] == '/' && at[1] == '/'))
            at = skip_line(at);
        else
            break;
    }
    const char *end = at + (*at != '\0');
    if (*at == '"' || *at == '\'') {
        while (*end != '\0' && *end != *at && *end != '\n')
            end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
        end += *end == *at;
    }
    while (is_word_letter(*at) && is_word_letter(*end))
        end++;
    return (Token){at, (size_t)(end - at)};
}

static bool begins_with(Token token, const char *text) {
    return token.length >= strlen(text) && memcmp(token.at, text, strlen(text)) == 0;
}

static bool is(Token token, const char *text) {
    return token.length == strlen(text) && begins_with(token, text);
}

/* With or without its two underscores. */
static bool is_qualifier(Token token, const char *underscored) {
    return is(token, underscored) || is(token, underscored + 2);
}

static void read_number_type(Token word, PxParameter *parameter) {
    static const struct {
        char name[7];
        uint8_t bytes;
        bool is_float;
    } types[] = {{"char", 1},       {"short", 2},       {"int", 4},         {"long", 8},
                 {"half", 2, true}, {"float", 4, true}, {"double", 8, true}};
    static const struct {
        char suffix[3];
        uint8_t lanes;
    } vectors[] = {{"", 1}, {"2", 2}, {"3", 4}, {"4", 4}, {"8", 8}, {"16", 16}};
    const bool is_unsigned = word.at[0] == 'u';
    const Token type = {word.at + is_unsigned, word.length - is_unsigned};
    for (size_t i = 0; i < PX_COUNT(types); i++) {
        const size_t length = strlen(types[i].name);
        for (size_t j = 0; begins_with(type, types[i].name) && j < PX_COUNT(vectors); j++) {
            if (!is((Token){type.at + length, type.length - length}, vectors[j].suffix))
                continue;
            parameter->lane_bytes = types[i].bytes;
            parameter->lanes = vectors[j].lanes;
            parameter->is_float = types[i].is_float;
            parameter->is_unsigned |= is_unsigned;
        }
    }
}

static void read_type_word(Token word, PxParameter *parameter) {
    if (is_qualifier(word, "__global"))
        parameter->kind = PX_PARAMETER_GLOBAL;
    else if (is_qualifier(word, "__constant"))
        parameter->kind = PX_PARAMETER_CONSTANT;
    else if (is_qualifier(word, "__local"))
        parameter->kind = PX_PARAMETER_LOCAL;
    else if (is(word, "const"))
        parameter->is_const = true;
    else if (is(word, "unsigned"))
        parameter->is_unsigned = true;
    else if (parameter->lanes == 0) /* `short int` is a short */
        read_number_type(word, parameter);
}

static bool is_opaque_type(Token word) {
    return is(word, "struct") || is(word, "sampler_t") ||
           (begins_with(word, "image") && memcmp(word.at + word.length - 2, "_t", 2) == 0);
}

static void append(PxParameter *parameter, Token token) {
    const size_t used = strlen(parameter->text);
    const bool spaced = used > 0 && is_word_letter(parameter->text[used - 1]) &&
                        (is_word_letter(token.at[0]) || token.at[0] == '*');
    (void)snprintf(parameter->text + used, sizeof parameter->text - used, "%s%.*s",
                   spaced ? " " : "", (int)PX_MIN(token.length, sizeof parameter->text), token.at);
}

/* Starts after `token`, and gives the comma or bracket that ends the parameter. */
static Token read_parameter(Token token, PxParameter *parameter) {
    bool pointer = false, opaque = false;
    size_t depth = 0;
    *parameter = (PxParameter){0};
    for (token = token_after(token); token.length > 0; token = token_after(token)) {
        if (depth == 0 && (is(token, ",") || is(token, ")")))
            break;
        depth = depth + is(token, "(") - is(token, ")");
        pointer |= is(token, "*") || is(token, "[");
        append(parameter, token);
        if (depth == 0 && !pointer) {
            read_type_word(token, parameter);
            opaque |= is_opaque_type(token);
        }
    }
    if (parameter->is_unsigned && parameter->lanes == 0) {
        parameter->lane_bytes = 4;
        parameter->lanes = 1;
    }
    if (pointer || parameter->kind != PX_PARAMETER_UNKNOWN)
        return token;
    if (opaque || parameter->lanes > 1 || (parameter->is_float && parameter->lane_bytes == 2))
        parameter->kind = PX_PARAMETER_OTHER;
    else if (parameter->lanes == 1)
        parameter->kind = parameter->is_float ? PX_PARAMETER_FLOAT : PX_PARAMETER_INT;
    return token;
}

/* Starts at the opening bracket, and gives the closing one. It counts more than it keeps. */
static Token read_parameters(Token token, PxSignature *signature) {
    signature->count = 0;
    do {
        PxParameter parameter;
        token = read_parameter(token, &parameter);
        if (signature->count < PX_COUNT(signature->parameter))
            signature->parameter[signature->count] = parameter;
        signature->count++;
    } while (is(token, ","));
    return token;
}

void px_read_signature(const char *source, const char *name, uint32_t count,
                       PxSignature *signature) {
    uint32_t definitions = 0;
    Token before = {source, 0};
    for (Token token = token_after(before); token.length > 0; token = token_after(token)) {
        if (is(token, name) && (is(before, "void") || is(before, ")")) &&
            is(token_after(token), "(")) {
            PxSignature found = {0};
            token = read_parameters(token_after(token), &found);
            if (is(token_after(token), "{") || is(token_after(token), "__attribute__")) {
                *signature = found;
                definitions++;
            }
        }
        before = token;
    }
    if (definitions != 1 || signature->count != count)
        *signature = (PxSignature){.count = count};
}
