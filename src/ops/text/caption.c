#include "ops/text/caption.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/maths.h"
#include "ops/text/font.h"

enum { FIELD_BYTES = 128, NS_PER_SECOND = 1000000000 };

typedef struct Moment {
    int64_t seconds;
    uint32_t nanoseconds;
    struct tm local;
} Moment;

static Moment moment_at(int64_t wall_clock_ns) {
    const int64_t rest = wall_clock_ns % NS_PER_SECOND;
    Moment moment = {.seconds = wall_clock_ns / NS_PER_SECOND - (rest < 0),
                     .nanoseconds = (uint32_t)(rest < 0 ? rest + NS_PER_SECOND : rest)};
    const time_t seconds = (time_t)moment.seconds;
    (void)localtime_r(&seconds, &moment.local);
    return moment;
}

static bool is_one_of(char letter, const char *letters) {
    return letter != '\0' && strchr(letters, letter) != NULL;
}

/* Expands the field that `text` starts with and gives its length, or 0 if it is no field. The C
 * library sees one known field at a time, never the user's text. */
static size_t expand_field(const char *text, const Moment *moment, char value[FIELD_BYTES]) {
    if (text[0] != '%')
        return 0;
    if (text[1] == 's') { /* the C library's own would allocate */
        (void)snprintf(value, FIELD_BYTES, "%" PRId64, moment->seconds);
        return 2;
    }
    const size_t digit = is_one_of(text[1], "123456789");
    if (text[1 + digit] == 'N') {
        (void)snprintf(value, FIELD_BYTES, "%09" PRIu32, moment->nanoseconds);
        value[digit ? text[1] - '0' : 9] = '\0';
        return 2 + digit;
    }
    const size_t length = is_one_of(text[1], "-_0") ? 3 : 2;
    if (!is_one_of(text[length - 1], "aAbBcCdDeFgGhHIjklmMnpPrRStTuUVwWxXyYzZ%"))
        return 0;
    char field[4] = {0};
    memcpy(field, text, length);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    value[strftime(value, FIELD_BYTES, field, &moment->local)] = '\0';
#pragma GCC diagnostic pop
    return length;
}

/* Takes one character. A damaged sequence is one unknown character, and swallows no good one. */
static uint32_t read_character(const char **text) {
    enum { DAMAGED = 0xfffd };
    const uint8_t lead = (uint8_t) * (*text)++;
    if (lead < 0xc2 || lead > 0xf4)
        return lead < 0x80 ? lead : DAMAGED;
    const uint32_t more = 1U + (lead >= 0xe0) + (lead >= 0xf0);
    uint32_t code = lead & (0x3fU >> more);
    for (uint32_t i = 0; i < more; i++) {
        if (((uint8_t) * *text & 0xc0) != 0x80)
            return DAMAGED;
        code = code << 6 | ((uint8_t) * (*text)++ & 0x3fU);
    }
    return more > 1 && code < 0x800 ? DAMAGED : code;
}

/* 0 for a character that takes no room. */
static uint8_t glyph_of(uint32_t code) {
    static const char without_accents[] =
        "AAAAAAACEEEEIIIIDNOOOOOxOUUUUYPsaaaaaaaceeeeiiiidnooooo/ouuuuypy";
    if (code == '\n' || (code >= ' ' && code <= '~'))
        return (uint8_t)code;
    if (code >= 0xc0 && code <= 0xff)
        return (uint8_t)without_accents[code - 0xc0];
    if (code == '\r' || code == 0xfeff || (code >= 0x300 && code <= 0x36f))
        return 0;
    if (code == '\t' || code == 0xa0)
        return ' ';
    if (code >= 0x2010 && code <= 0x201f) /* a word processor's dashes and quotes */
        return (uint8_t) "------|_''''\"\"\"\""[code - 0x2010];
    return code == 0xb0 ? PX_GLYPH_DEGREE : PX_GLYPH_UNKNOWN;
}

static void append_character(const char **text, PxCaption *caption, size_t *length) {
    const uint8_t glyph = glyph_of(read_character(text));
    if (glyph != 0 && *length < PX_MAX_CAPTION)
        caption->glyphs[(*length)++] = glyph;
}

void px_write_caption(const char *text, int64_t wall_clock_ns, PxCaption *caption) {
    const Moment moment = moment_at(wall_clock_ns);
    memset(caption, 0, sizeof *caption);
    for (size_t length = 0; *text != '\0';) {
        char value[FIELD_BYTES];
        const size_t field = expand_field(text, &moment, value);
        if (field == 0) {
            append_character(&text, caption, &length);
            continue;
        }
        text += field;
        for (const char *rest = value; *rest != '\0';)
            append_character(&rest, caption, &length);
    }
}
