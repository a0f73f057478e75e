#include "io/jpeg/exif.h"

#include <string.h>

#include "base/maths.h"

enum { TIFF_MAGIC = 42, HEADER_BYTES = 8, ENTRY_BYTES = 12, TYPE_SHORT = 3, TYPE_LONG = 4 };
enum {
    TAG_WIDTH = 0x100,
    TAG_HEIGHT = 0x101,
    TAG_STRIP = 0x111,
    TAG_ORIENTATION = 0x112,
    TAG_STRIP_BYTES = 0x117,
    TAG_THUMBNAIL = 0x201,
    TAG_THUMBNAIL_BYTES = 0x202,
    TAG_EXIF_DIRECTORY = 0x8769,
    TAG_PIXELS_ACROSS = 0xA002,
    TAG_PIXELS_DOWN = 0xA003
};

/* A place in the structure. One of no bytes reads as 0. */
typedef struct Field {
    size_t at;
    uint32_t bytes;
} Field;

static Field field_at(size_t size, uint64_t at, uint32_t bytes) {
    return at + bytes <= size ? (Field){(size_t)at, bytes} : (Field){0};
}

static uint32_t get(const uint8_t *tiff, Field field) {
    uint32_t value = 0;
    for (uint32_t i = 0; i < field.bytes; i++)
        value = value << 8 | tiff[field.at + (tiff[0] == 'M' ? i : field.bytes - 1 - i)];
    return value;
}

static void set(uint8_t *tiff, Field field, uint32_t value) {
    for (uint32_t i = 0; i < field.bytes; i++, value >>= 8)
        tiff[field.at + (tiff[0] == 'M' ? field.bytes - 1 - i : i)] = (uint8_t)value;
}

/* 0 if this is no TIFF structure. */
static uint32_t first_directory(const uint8_t *tiff, size_t size) {
    if (size < HEADER_BYTES || tiff[0] != tiff[1] || (tiff[0] != 'M' && tiff[0] != 'I') ||
        get(tiff, (Field){2, 2}) != TIFF_MAGIC)
        return 0;
    return get(tiff, (Field){4, 4});
}

/* Where a directory's entries end, and the offset of the next one is. */
static uint64_t end_of(const uint8_t *tiff, size_t size, uint32_t directory) {
    return directory + 2ULL + (uint64_t)ENTRY_BYTES * get(tiff, field_at(size, directory, 2));
}

/* The value of a tag that holds one number. */
static Field find(const uint8_t *tiff, size_t size, uint32_t directory, uint32_t tag) {
    const uint64_t entries_end = directory != 0 ? end_of(tiff, size, directory) : 0;
    for (uint64_t at = directory + 2ULL; at + ENTRY_BYTES <= PX_MIN(entries_end, size);
         at += ENTRY_BYTES) {
        const uint32_t type = get(tiff, field_at(size, at + 2, 2));
        if (get(tiff, field_at(size, at, 2)) == tag && (type == TYPE_SHORT || type == TYPE_LONG))
            return field_at(size, at + 8, type == TYPE_SHORT ? 2 : 4);
    }
    return (Field){0};
}

uint32_t px_exif_orientation(const uint8_t *tiff, size_t size) {
    const uint32_t value =
        get(tiff, find(tiff, size, first_directory(tiff, size), TAG_ORIENTATION));
    return value <= 8 ? value : 0;
}

static void erase_thumbnail(uint8_t *tiff, size_t size, uint32_t directory) {
    const Field link = field_at(size, end_of(tiff, size, directory), 4);
    const uint32_t second = get(tiff, link);
    const bool compressed = find(tiff, size, second, TAG_THUMBNAIL).bytes != 0;
    const size_t start =
        get(tiff, find(tiff, size, second, compressed ? TAG_THUMBNAIL : TAG_STRIP));
    const size_t bytes =
        get(tiff, find(tiff, size, second, compressed ? TAG_THUMBNAIL_BYTES : TAG_STRIP_BYTES));
    if (start >= HEADER_BYTES && start < size)
        memset(tiff + start, 0, PX_MIN(bytes, size - start));
    set(tiff, link, 0);
}

void px_exif_renew(uint8_t *tiff, size_t size, uint32_t width, uint32_t height) {
    const uint32_t first = first_directory(tiff, size);
    if (first == 0)
        return;
    const uint32_t details = get(tiff, find(tiff, size, first, TAG_EXIF_DIRECTORY));
    set(tiff, find(tiff, size, first, TAG_ORIENTATION), 1);
    set(tiff, find(tiff, size, first, TAG_WIDTH), width);
    set(tiff, find(tiff, size, first, TAG_HEIGHT), height);
    set(tiff, find(tiff, size, details, TAG_PIXELS_ACROSS), width);
    set(tiff, find(tiff, size, details, TAG_PIXELS_DOWN), height);
    erase_thumbnail(tiff, size, first);
}

/* What follows the next `text`, or `end`. */
static uint8_t *after(uint8_t *at, uint8_t *end, const char *text) {
    uint8_t *found = memmem(at, (size_t)(end - at), text, strlen(text));
    return found ? found + strlen(text) : end;
}

/* A property is either an attribute or an element. Returns the start of its next value, or `end`.
 */
static uint8_t *next_value(uint8_t *at, uint8_t *end, const char *name) {
    at = after(at, end, name);
    while (at < end && (*at <= ' ' || *at == '=' || *at == '"' || *at == '\'' || *at == '>'))
        at++;
    return at;
}

void px_xmp_renew(uint8_t *xml, size_t size) {
    uint8_t *end = xml + size;
    for (uint8_t *at = xml; (at = next_value(at, end, "tiff:Orientation")) < end;)
        if (*at >= '2' && *at <= '8')
            *at = '1';
    /* That is xmpGImg or, in older files, xapGImg. */
    for (uint8_t *at = xml; (at = next_value(at, end, "GImg:image")) < end;)
        for (; at < end && *at != '<' && *at != '"' && *at != '\''; at++)
            *at = ' ';
}
