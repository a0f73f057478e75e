#include "base/json_string.h"

#include <stdint.h>

/* The length of a valid sequence that begins with a byte above ASCII, or 0. The second byte's range
 * rules out overlong forms, surrogates and codes past U+10FFFF. */
static size_t sequence_length(const uint8_t *at) {
    const uint8_t lead = at[0];
    if (lead < 0xC2 || lead > 0xF4 || (lead == 0xE0 && at[1] < 0xA0) ||
        (lead == 0xED && at[1] > 0x9F) || (lead == 0xF0 && at[1] < 0x90) ||
        (lead == 0xF4 && at[1] > 0x8F))
        return 0;
    size_t length = 1;
    for (; lead & 0x80 >> length; length++)
        if (at[length] >> 6 != 2)
            return 0;
    return length;
}

void px_print_json_string(FILE *file, const char *text) {
    (void)fputc('"', file);
    for (const uint8_t *at = (const uint8_t *)text; *at != '\0'; at++) {
        const size_t length = *at < 0x80 ? 1 : sequence_length(at);
        if (length == 0 || *at < ' ' || *at == 0x7F) {
            (void)fprintf(file, "\\u%04x", length ? *at : 0xFFFDU);
            continue;
        }
        (void)fprintf(file, "%s%.*s", *at == '"' || *at == '\\' ? "\\" : "", (int)length, at);
        at += length - 1;
    }
    (void)fputc('"', file);
}
