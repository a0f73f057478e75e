/* An option's text, checked and stored. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/message.h"
#include "cli/option.h"

/* Moves `text` past the digits. A number that is too large becomes UINT64_MAX. */
static bool read_digits(const char **text, uint64_t *value) {
    const char *start = *text;
    for (*value = 0; **text >= '0' && **text <= '9'; ++*text)
        *value =
            *value > (UINT64_MAX - 9) / 10 ? UINT64_MAX : *value * 10 + (uint8_t)(**text - '0');
    return *text != start;
}

bool parse_whole(const char *text, uint64_t min, uint64_t max, uint64_t *value) {
    return read_digits(&text, value) && *text == '\0' && *value >= min && *value <= max;
}

static int store_whole(const Option *option, const char *text, void *field) {
    const bool large = option->kind == OPTION_LARGE;
    uint64_t value = 0;
    if (!parse_whole(text, option->min, large ? INT64_MAX : option->max, &value))
        return large ? fail(EXIT_USAGE, "%s takes a whole number from %u up, not '%s'",
                            option->name, option->min, text)
                     : fail(EXIT_USAGE, "%s takes a whole number from %u to %u, not '%s'",
                            option->name, option->min, option->max, text);
    if (large)
        *(uint64_t *)field = value;
    else
        *(uint32_t *)field = (uint32_t)value + (option->kind == OPTION_INDEX);
    return EXIT_DONE;
}

/* A decimal number, or a fraction as in 30000/1001. */
static int store_real(const Option *option, const char *text, double *field) {
    char *end = NULL;
    double value = strtod(text, &end);
    const bool begun = end != text;
    if (*end == '/')
        value /= strtod(end + 1, &end);
    if (!begun || *end != '\0' || !(value >= 0 && value <= option->max) ||
        (option->min && value == 0))
        return fail(EXIT_USAGE, "%s takes a number %s 0 up to %u, not '%s'", option->name,
                    option->min ? "above" : "from", option->max, text);
    *field = value;
    return EXIT_DONE;
}

static int store_split(const Option *option, const char *text, Split *field) {
    const size_t length = strlen("event");
    field->events = strncasecmp(text, "event", length) == 0;
    if (field->events && text[length] == '\0')
        return EXIT_DONE;
    const char *seconds = field->events && text[length] == ',' ? text + length + 1 : text;
    if (!strchr("0123456789.", *seconds))
        return fail(EXIT_USAGE, "%s takes seconds, event, or both as in event,60, not '%s'",
                    option->name, text);
    return store_real(option, seconds, &field->seconds);
}

/* As a size, but k and M are powers of 1000, as they are in a size before a B. */
static int store_bitrate(const Option *option, const char *text, uint32_t *field) {
    char size[32];
    uint64_t bits = 0;
    if ((size_t)snprintf(size, sizeof size, "%sB", text) >= sizeof size ||
        pxl_bytes_parse(size, &bits) != PXL_OK || bits > option->max)
        return fail(EXIT_USAGE, "%s takes bits a second, as in 500k or 4M, not '%s'", option->name,
                    text);
    *field = (uint32_t)bits;
    return EXIT_DONE;
}

static int store_size(const Option *option, const char *text, Size *field) {
    const char *rest = text;
    uint64_t width = 0, height = 0;
    if (!read_digits(&rest, &width) || (*rest != 'x' && *rest != 'X') ||
        !parse_whole(rest + 1, 1, UINT64_MAX, &height) || width == 0)
        return fail(EXIT_USAGE, "%s takes %s, two whole numbers from 1 up, not '%s'", option->name,
                    option->value, text);
    if (width > option->max || height > option->max)
        return fail(EXIT_USAGE, "%s %s is past the limit of %u a side", option->name, text,
                    option->max);
    *field = (Size){(uint32_t)width, (uint32_t)height};
    return EXIT_DONE;
}

static int store_strides(const Option *option, const char *text, uint32_t field[3]) {
    memset(field, 0, 3 * sizeof *field);
    const char *rest = text;
    uint64_t value = 0;
    for (size_t i = 0; i < 3 && read_digits(&rest, &value) && value > 0 && value <= option->max;
         i++) {
        field[i] = (uint32_t)value;
        if (*rest == '\0')
            return EXIT_DONE;
        if (*rest++ != '/')
            break;
    }
    return fail(EXIT_USAGE,
                "%s takes a whole number from 1 to %u, or A/B/C for each plane, not '%s'",
                option->name, option->max, text);
}

/* Gives the word's place, counted from 1. */
static int store_word(const Option *option, const char *text, uint32_t *field) {
    char list[64];
    const char *words[16];
    uint32_t count = 0;
    (void)snprintf(list, sizeof list, "%s", option->value);
    for (char *rest = list; rest && count < COUNT(words);) {
        words[count] = strsep(&rest, "|");
        if (strcasecmp(words[count++], text) == 0) {
            *field = count;
            return EXIT_DONE;
        }
    }
    const char *nearest = pxl_nearest_name(text, words, count);
    return fail(EXIT_USAGE, "%s takes %s, not '%s'%s%s%s", option->name, option->value, text,
                nearest ? "; did you mean '" : "", nearest ? nearest : "", nearest ? "'?" : "");
}

static int append_text(const char *text, Texts *texts) {
    const char **items =
        (const char **)realloc((void *)texts->items, (texts->count + 1) * sizeof *texts->items);
    if (!items)
        return fail_memory();
    items[texts->count++] = text;
    texts->items = items;
    return EXIT_DONE;
}

int option_store(const Option *option, const char *text, void *field) {
    switch (option->kind) {
    case OPTION_FLAG:
        *(bool *)field = true;
        return EXIT_DONE;
    case OPTION_TEXT:
        *(const char **)field = text;
        return EXIT_DONE;
    case OPTION_TEXTS:
        return append_text(text, field);
    case OPTION_WORD:
        return store_word(option, text, field);
    case OPTION_BACKEND:
        return check(pxl_backend_parse(text, field), option->name);
    case OPTION_REAL:
        return store_real(option, text, field);
    case OPTION_BYTES:
        return check(pxl_bytes_parse(text, field), option->name);
    case OPTION_BITRATE:
        return store_bitrate(option, text, field);
    case OPTION_SPLIT:
        return store_split(option, text, field);
    case OPTION_STRIDES:
        return store_strides(option, text, field);
    case OPTION_SIZE:
        return store_size(option, text, field);
    default:
        return store_whole(option, text, field);
    }
}
