#include "io/write/own_names.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/maths.h"
#include "io/path.h"

enum { COUNT_LETTER = 'n' };

/* The fields that are numbers. One with no `most` may be of any size. */
static const struct Number {
    char letter;
    uint8_t digits;
    uint16_t least, most;
} numbers[] = {
    {COUNT_LETTER},  {'s'},           {'Y', 4, 1969, 2262}, {'G', 4, 1969, 2262}, {'y', 2, 0, 99},
    {'m', 2, 1, 12}, {'d', 2, 1, 31}, {'j', 3, 1, 366},     {'H', 2, 0, 23},      {'I', 2, 1, 12},
    {'M', 2, 0, 59}, {'S', 2, 0, 59}, {'u', 1, 1, 7},       {'w', 1, 0, 6},       {'U', 2, 0, 53},
    {'V', 2, 1, 53}, {'W', 2, 0, 53},
};
static const char word_letters[] = "aAbBp", short_letters[] = "FTR";
static const char shorthands[][9] = {"%Y-%m-%d", "%H:%M:%S", "%H:%M"};

typedef struct Match {
    bool dated, folder;
    uint64_t values[PX_COUNT(numbers)]; /* each plus 1, so that 0 is a field that was not met */
} Match;

static const struct Number *number_of(char letter) {
    for (size_t i = 0; i < PX_COUNT(numbers); i++)
        if (numbers[i].letter == letter)
            return &numbers[i];
    return NULL;
}

static uint64_t *value_of(Match *match, char letter) {
    return &match->values[number_of(letter) - numbers];
}

static bool is_real_day(Match *match) {
    static const uint8_t days[] = {31, 31, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    const uint64_t day = *value_of(match, 'd');
    return day == 0 || day - 1 <= days[*value_of(match, 'm')];
}

static bool match_text(Match *match, const char *text, const char *then, const char *path);

/* Digits after a number may belong to the name, so each length is tried. A field takes its value
 * once, which keeps the tries few. */
// NOLINTNEXTLINE(misc-no-recursion): one level for each field
static bool match_number(Match *match, char letter, int digits, const char *text, const char *then,
                         const char *path) {
    const struct Number *number = number_of(letter);
    uint64_t *known = value_of(match, letter), value = 0;
    const uint64_t before = *known;
    for (int length = 1; *path >= '0' && *path <= '9' && value < UINT64_MAX / 100; length++) {
        value = value * 10 + (uint8_t)(*path++ - '0');
        const bool padded = length == digits || (length == 1 && digits == 0);
        const bool bare = length > digits && path[-length] != '0';
        if (!(padded || bare) || (before != 0 && before != value + 1) || value < number->least ||
            (number->most && value > number->most))
            continue;
        *known = value + 1;
        if (match_text(match, text, then, path))
            return true;
    }
    *known = before;
    return false;
}

/* The length of the name of a day, a month or a half of the day at `path`; 0 if there is none. */
static size_t word_length(char letter, const char *path) {
    size_t longest = 0;
    for (int i = 0; i < 12; i++) {
        char word[64];
        const struct tm time = {.tm_hour = 2 * i, .tm_mon = i, .tm_wday = i % 7};
        const size_t length = px_format_time(word, sizeof word, (char[]){'%', letter, 0}, &time);
        if (strncmp(word, path, length) == 0)
            longest = PX_MAX(longest, length);
    }
    return longest;
}

/* `then` is the text to go on with after a shorthand's, or NULL. */
// NOLINTNEXTLINE(misc-no-recursion): one level for each field
static bool match_text(Match *match, const char *text, const char *then, const char *path) {
    while (*text != '\0') {
        if (match->folder && *path == '\0')
            return *text == '/' && is_real_day(match);
        const PxField field = px_field_at(text, match->dated);
        text += field.length;
        const char letter = text[-1], *shorthand = strchr(short_letters, letter);
        size_t length = *path == letter;
        if (field.kind == PX_FIELD_COUNT)
            return match_number(match, COUNT_LETTER, field.digits, text, then, path);
        if (field.kind == PX_FIELD_DATE && shorthand)
            return match_text(match, shorthands[shorthand - short_letters], text, path);
        if (field.kind == PX_FIELD_DATE && number_of(letter))
            return match_number(match, letter, field.length == 2 ? number_of(letter)->digits : 0,
                                text, then, path);
        if (field.kind == PX_FIELD_DATE)
            length = word_length(letter, path);
        if (length == 0)
            return false;
        path += length;
    }
    if (then)
        return match_text(match, then, NULL, path);
    return *path == '\0' && !match->folder && is_real_day(match);
}

/* False unless `path` is NAME-N.EXT, with N from 2 up. */
static bool name_before_moving(const char *path, char plain[PX_PATH_BYTES]) {
    const char *base = px_base_name(path), *extension = base + px_stem_length(path);
    const char *digits = extension;
    while (digits > base && digits[-1] >= '0' && digits[-1] <= '9')
        digits--;
    const ptrdiff_t count = extension - digits;
    if (digits == base || digits[-1] != '-' || count < 1 || count > 6 ||
        *digits < (count == 1 ? '2' : '1'))
        return false;
    (void)snprintf(plain, PX_PATH_BYTES, "%.*s%s", (int)(digits - 1 - path), path, extension);
    return true;
}

bool px_is_own_name(const PxPattern *pattern, const char *path, PxOwnName kind, uint64_t *count) {
    Match match = {pattern->dated, kind == PX_OWN_FOLDER};
    char plain[PX_PATH_BYTES];
    const bool own = match_text(&match, pattern->text, NULL, path) ||
                     (kind == PX_OWN_STREAM && name_before_moving(path, plain) &&
                      match_text(&match, pattern->text, NULL, plain));
    *count = PX_MAX(*value_of(&match, COUNT_LETTER), 1U) - 1;
    return own;
}

pxl_status px_own_names_check(const PxPattern *pattern) {
    for (const char *text = pattern->text; *text != '\0';) {
        const PxField field = px_field_at(text, pattern->dated);
        const char letter = text[field.length - 1];
        const bool known = number_of(letter) && letter != COUNT_LETTER
                               ? field.length == 2 || text[1] == '-'
                               : field.length == 2 && (strchr(word_letters, letter) ||
                                                       strchr(short_letters, letter));
        if (field.kind == PX_FIELD_NAME || (field.kind == PX_FIELD_DATE && !known))
            return px_fail(PXL_ERROR_USAGE,
                           "--keep cannot tell its own files by %.*s; use a count, or fields such "
                           "as %%Y%%m%%d-%%H%%M%%S",
                           (int)field.length, text);
        text += field.length;
    }
    return PXL_OK;
}
