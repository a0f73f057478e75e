/* Write errors stay on the FILE, where its owner finds them once. */
#include "cli/json.h"

#include <float.h>
#include <inttypes.h>

/* The bytes of the well-formed UTF-8 character at `text`, or 0. */
static size_t character_bytes(const unsigned char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80)
        return 1;
    if (*text < 0xC0 || *text >= 0xF8)
        return 0;
    const size_t bytes = 2U + (*text >= 0xE0) + (*text >= 0xF0);
    uint32_t code = *text & (0x7FU >> bytes);
    for (size_t i = 1; i < bytes; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least[bytes] && code <= 0x10FFFF && !surrogate ? bytes : 0;
}

static void write_quoted(FILE *file, const char *text) {
    (void)fputc('"', file);
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0';) {
        const size_t bytes = character_bytes(at);
        if (bytes == 0 || *at < ' ' || *at == 0x7F)
            (void)fprintf(file, "\\u%04x", bytes == 0 ? 0xFFFDU : *at);
        else if (*at == '"' || *at == '\\')
            (void)fprintf(file, "\\%c", *at);
        else
            (void)fwrite(at, 1, bytes, file);
        at += bytes + (bytes == 0);
    }
    (void)fputc('"', file);
}

static FILE *begin_value(Json *json, const char *key) {
    if (json->needs_comma)
        (void)fputs(", ", json->file);
    if (key) {
        write_quoted(json->file, key);
        (void)fputs(": ", json->file);
    }
    json->needs_comma = true;
    return json->file;
}

static void open_level(Json *json, const char *key, bool array) {
    (void)fputc(array ? '[' : '{', begin_value(json, key));
    json->depth++;
    json->arrays = json->arrays << 1 | array;
    json->needs_comma = false;
}

void json_object(Json *json, const char *key) {
    open_level(json, key, false);
}

void json_array(Json *json, const char *key) {
    open_level(json, key, true);
}

void json_close(Json *json) {
    (void)fputc(json->arrays & 1 ? ']' : '}', json->file);
    json->arrays >>= 1;
    json->needs_comma = --json->depth > 0;
    if (json->depth == 0)
        (void)fputc('\n', json->file);
}

void json_string(Json *json, const char *key, const char *text) {
    if (text)
        write_quoted(begin_value(json, key), text);
    else
        (void)fputs("null", begin_value(json, key));
}

void json_integer(Json *json, const char *key, int64_t value) {
    (void)fprintf(begin_value(json, key), "%" PRId64, value);
}

void json_number(Json *json, const char *key, double value) {
    if (value >= -DBL_MAX && value <= DBL_MAX)
        (void)fprintf(begin_value(json, key), "%.9g", value + 0.0); /* the sum turns -0 into 0 */
    else
        json_string(json, key, NULL);
}

void json_seconds(Json *json, const char *key, int64_t nanoseconds) {
    const uint64_t size = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds;
    (void)fprintf(begin_value(json, key), "%s%" PRIu64 ".%09" PRIu64, nanoseconds < 0 ? "-" : "",
                  size / 1000000000, size % 1000000000);
}

void json_bool(Json *json, const char *key, bool value) {
    (void)fputs(value ? "true" : "false", begin_value(json, key));
}

void json_pair(Json *json, const char *key, int64_t first, int64_t second) {
    json_array(json, key);
    json_integer(json, NULL, first);
    json_integer(json, NULL, second);
    json_close(json);
}
