/* Writes one JSON value on one line: `Json json = {stdout};`, then open, fill and close it.
 * `key` is NULL for the outermost value and inside an array. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct Json {
    FILE *file;
    uint32_t depth;  /* up to 32 */
    uint32_t arrays; /* a bit for each open level, the innermost lowest */
    bool needs_comma;
} Json;

void json_object(Json *json, const char *key);
void json_array(Json *json, const char *key);
/* Ends the innermost object or array; after the outermost, the line too. */
void json_close(Json *json);

/* NULL gives null. Bytes that are not UTF-8 become U+FFFD, so the result is always valid. */
void json_string(Json *json, const char *key, const char *text);
void json_integer(Json *json, const char *key, int64_t value);
/* Nine significant digits; null if not finite. */
void json_number(Json *json, const char *key, double value);
/* Nanoseconds as seconds, with every digit. */
void json_seconds(Json *json, const char *key, int64_t nanoseconds);
void json_bool(Json *json, const char *key, bool value);
/* [first, second], as for a local size. */
void json_pair(Json *json, const char *key, int64_t first, int64_t second);
