#include "io/write/pattern.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/folders.h"
#include "base/maths.h"
#include "base/names.h"
#include "io/path.h"

#define DIGITS "0123456789"

static PxField count_field(const char *text, size_t opening, char closing) {
    const size_t digits = strspn(text + opening, DIGITS);
    if (digits > 2 || text[opening + digits] != closing)
        return (PxField){PX_FIELD_LETTER, 1};
    return (PxField){PX_FIELD_COUNT, opening + digits + 1, (int)strtol(text + opening, NULL, 10)};
}

PxField px_field_at(const char *text, bool dated) {
    if (px_starts_with(text, "{name}"))
        return (PxField){PX_FIELD_NAME, strlen("{name}")};
    if (px_starts_with(text, "{n"))
        return count_field(text, text[2] == ':' ? 3 : 2, '}');
    if (text[0] != '%' || text[1] == '\0')
        return (PxField){PX_FIELD_LETTER, 1};
    if (text[1] == '%')
        return (PxField){PX_FIELD_PERCENT, 2};
    const PxField count = count_field(text, 1, 'd');
    if (count.length == strlen("%20d") && text[1] != '0') /* from a URL, as in my%20dog.jpg */
        return (PxField){PX_FIELD_LETTER, 1};
    if (!dated || count.length > 2) /* to strftime, %d is the day */
        return count;
    const size_t length = strchr("-_0^EO", text[1]) && text[2] != '\0' ? 3 : 2;
    const char letter = (char)(text[length - 1] | 0x20);
    return letter >= 'a' && letter <= 'z' ? (PxField){PX_FIELD_DATE, length}
                                          : (PxField){PX_FIELD_LETTER, 1};
}

PxPattern px_pattern_parse(const char *text, bool dated) {
    PxPattern pattern = {text, dated, .fixed_length = strlen(text)};
    for (size_t at = 0; text[at] != '\0';) {
        const PxField field = px_field_at(text + at, dated);
        pattern.counts |= field.kind == PX_FIELD_COUNT;
        pattern.names |= field.kind == PX_FIELD_NAME;
        pattern.dates |= field.kind == PX_FIELD_DATE;
        const bool escapes = field.kind == PX_FIELD_PERCENT &&
                             px_field_at(text + at + 1, dated).kind >= PX_FIELD_COUNT;
        if (field.kind >= PX_FIELD_COUNT || escapes)
            pattern.fixed_length = PX_MIN(pattern.fixed_length, at);
        at += field.length;
    }
    return pattern;
}

size_t (*const px_format_time)(char *, size_t, const char *, const struct tm *) = strftime;

/* Like snprintf. */
static int expand_field(const char *text, PxField field, const PxNameValues *values, char *to,
                        size_t room) {
    if (field.kind == PX_FIELD_COUNT)
        return snprintf(to, room, "%0*" PRIu64, field.digits, values->number);
    if (field.kind == PX_FIELD_NAME) {
        const char *input = values->input ? values->input : "frame";
        input = strcmp(input, "-") == 0 ? "stdin" : input;
        input += px_starts_with(input, "test:") ? strlen("test:") : 0;
        return snprintf(to, room, "%.*s", (int)px_stem_length(input), px_base_name(input));
    }
    char piece[128] = {text[0]};
    if (field.kind == PX_FIELD_DATE) {
        char format[4] = {0};
        const time_t seconds = (time_t)(values->wall_clock_ns / 1000000000);
        struct tm local = {0};
        (void)localtime_r(&seconds, &local);
        piece[px_format_time(piece, sizeof piece, memcpy(format, text, field.length), &local)] =
            '\0';
    }
    return snprintf(to, room, "%s", piece);
}

/* `count` gets where the first count starts and ends in `path`. */
static pxl_status expand(const PxPattern *pattern, const PxNameValues *values, char *path,
                         size_t count[2]) {
    const bool has_fields = pattern->text[pattern->fixed_length] != '\0';
    size_t length = 0;
    path[0] = '\0';
    for (const char *text = pattern->text; *text != '\0';) {
        const PxField field =
            has_fields ? px_field_at(text, pattern->dated) : (PxField){PX_FIELD_LETTER, 1};
        const int added = expand_field(text, field, values, path + length, PX_PATH_BYTES - length);
        if (added < 0 || (size_t)added >= PX_PATH_BYTES - length)
            return px_fail(PXL_ERROR_IO, "%s", strerror(ENAMETOOLONG));
        if (field.kind == PX_FIELD_COUNT && count[1] == 0) {
            count[0] = length;
            count[1] = length + (size_t)added;
        }
        length += (size_t)added;
        text += field.length;
    }
    return PXL_OK;
}

pxl_status px_pattern_expand(const PxPattern *pattern, const PxNameValues *values,
                             char path[PX_PATH_BYTES]) {
    return expand(pattern, values, path, (size_t[2]){0});
}

pxl_status px_pattern_skip_existing(const PxPattern *pattern, PxNameValues *values) {
    char path[PX_PATH_BYTES], folder_name[PX_PATH_BYTES + 1];
    size_t count[2] = {0};
    PX_TRY(expand(pattern, values, path, count));
    size_t part = count[0];
    while (part > 0 && path[part - 1] != '/')
        part--;
    (void)snprintf(folder_name, sizeof folder_name, "%.*s.", (int)part, path);
    DIR *folder = opendir(folder_name);
    if (!folder)
        return errno == ENOENT
                   ? PXL_OK
                   : px_fail(PXL_ERROR_IO, "cannot list its folder: %s", strerror(errno));
    const size_t before = count[0] - part, after = strcspn(path + count[1], "/");
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *name = entry->d_name;
        const size_t length = strlen(name);
        if (length <= before + after || memcmp(name, path + part, before) != 0 ||
            memcmp(name + length - after, path + count[1], after) != 0)
            continue;
        char digits[20] = {0};
        const char *first = name + before, *end = name + length - after;
        while (first < end && *first == '0') /* padding may be longer than any number */
            first++;
        const size_t digit_count = (size_t)(end - first);
        if (digit_count < sizeof digits && strspn(first, DIGITS) >= digit_count) {
            const uint64_t number = strtoull(memcpy(digits, first, digit_count), NULL, 10);
            values->number = PX_MAX(values->number, number + 1);
        }
    }
    closedir(folder);
    return PXL_OK;
}

bool px_pattern_names(const PxPattern *pattern, PxNameValues values, uint64_t first, uint64_t last,
                      const char *path) {
    char own[PX_PATH_BYTES];
    size_t count[2] = {0};
    values.number = first;
    if (expand(pattern, &values, own, count) != PXL_OK)
        return false;
    if (px_same_target(own, path))
        return true;
    /* Any other count would end as far from the end of `path` as this one does. Digits before it
     * may belong to the name, so each length is tried. */
    const size_t after = strlen(own) - count[1], length = strlen(path);
    uint64_t number = 0, scale = 1;
    for (size_t back = after + 1; pattern->counts && back <= PX_MIN(length, after + 19); back++) {
        const char digit = path[length - back];
        if (digit < '0' || digit > '9')
            break;
        number += (uint64_t)(digit - '0') * scale;
        scale *= 10;
        values.number = number;
        if (number > first && number <= last &&
            px_pattern_expand(pattern, &values, own) == PXL_OK && px_same_target(own, path))
            return true;
    }
    return false;
}

bool px_pattern_matches(const PxPattern *pattern, const char *path) {
    char own[PX_PATH_BYTES];
    size_t count[2] = {0};
    PxNameValues values = {0};
    if (expand(pattern, &values, own, count) != PXL_OK || strncmp(own, path, count[0]) != 0)
        return false;
    /* Digits after the count may belong to the name, so each length is tried. */
    const char *digits = path + count[0];
    for (size_t i = 0; values.number < UINT64_MAX / 10 && digits[i] >= '0' && digits[i] <= '9';
         i++) {
        values.number = values.number * 10 + (uint64_t)(digits[i] - '0');
        if (px_pattern_expand(pattern, &values, own) == PXL_OK && strcmp(own, path) == 0)
            return true;
    }
    return false;
}

void px_pattern_as_glob(const PxPattern *pattern, char *glob) {
    for (const char *text = pattern->text; *text != '\0'; glob++) {
        const PxField field = px_field_at(text, false);
        *glob = *text;
        if (field.kind >= PX_FIELD_COUNT || strchr("*?[\\", *text))
            *glob = field.kind >= PX_FIELD_COUNT ? '*' : '?';
        text += field.length;
    }
    *glob = '\0';
}

bool px_seems_dated(const char *text) {
    for (; *text != '\0'; text += px_field_at(text, true).length)
        if (px_field_at(text, true).kind == PX_FIELD_DATE && strchr("YymjHMSsTF", text[1]) &&
            (text[1] != 'F' || strspn(text + 2, DIGITS "ABCDEF") == 0))
            return true;
    return false;
}

void px_pattern_make_folders(const PxPattern *pattern, const char *path) {
    px_make_folders(path, PX_MIN(pattern->fixed_length, strlen(path)), 0777);
}

bool px_seems_typed(const char *name) {
    const char *extension = px_base_name(name) + px_stem_length(name);
    pxl_format format = PXL_FORMAT_NONE;
    return *extension == '.' &&
           (extension[1 + strspn(extension + 1, "0123456789")] != '\0' ||
            strcmp(extension, ".264") == 0) &&
           !strpbrk(extension, "%{") &&
           !px_is_one_of(extension + 1, "raw bin dat data out dump yuv y bayer tensor u8 i8 u16 "
                                        "f32 fifo pipe") &&
           pxl_format_parse(extension + 1, &format, NULL) != PXL_OK;
}
