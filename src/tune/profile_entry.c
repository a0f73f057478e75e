#include "tune/profile_entry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/names.h"

typedef enum Kind { TEXT, NUMBER, WORD, FLAG, LOCAL_SIZE, LOCAL_SIZES } Kind;

typedef struct Field {
    const char *name;
    const char *words; /* separated by spaces, each standing for its place; or NULL */
    uint16_t offset;
    uint16_t max; /* of a number */
    uint8_t kind;
    bool of_device;
    bool is_optional; /* zero is not written, so entries from before the key are still sound */
} Field;

#define AT(member) offsetof(PxEntry, member)

/* The words are the stored format: they never change, whatever the rest of the program says. */
static const Field fields[] = {
    {"job", NULL, AT(key.job), 0, TEXT},
    {"kernels", NULL, AT(key.kernels), 0, TEXT},
    {"cpu", NULL, AT(key.cpu), 0, TEXT},
    {"version", NULL, AT(key.version), 0, TEXT},
    {"optimize", "time cpu", AT(optimize), 0, WORD},
    {"evidence", NULL, AT(evidence), 0, TEXT},
    {"instructions", "auto cpu scalar sse avx2 neon", AT(choice.cpu.backend), 0, WORD},
    {"threads", NULL, AT(choice.cpu.bands), PXL_MAX_THREADS, NUMBER},
    {"strip-rows", NULL, AT(choice.cpu.strip_rows), PXL_MAX_SIDE, NUMBER},
    {"copy-input", "no yes", AT(choice.cpu.copy_input), 0, FLAG},
    {"opencl", "no yes", AT(choice.opencl), 0, FLAG},
    {"device", NULL, AT(device), 0, TEXT, true},
    {"driver", NULL, AT(driver), 0, TEXT, true},
    {"device-number", NULL, AT(choice.cl.device), UINT16_MAX, NUMBER, true},
    {"cut", "none gpu-first cpu-first", AT(choice.cut), 0, WORD, true},
    {"transfer", "default copy mapped in-place", AT(choice.cl.transfer), 0, WORD, true},
    {"item-pixels", NULL, AT(choice.cl.item_pixels), PX_CL_MAX_ITEM_PIXELS, NUMBER, true},
    {"tiles", "no yes", AT(choice.cl.tiles), 0, FLAG, true},
    {"quads", "no yes", AT(choice.cl.quads), 0, FLAG, true, true},
    {"fusion", "yes no", AT(choice.cl.no_fusion), 0, FLAG, true},
    {"local-size", NULL, AT(choice.cl.local), 0, LOCAL_SIZE, true},
    {"kernel-sizes", NULL, AT(choice.cl.kernel_local), 0, LOCAL_SIZES, true},
    {"together", "no gpu-first cpu-first", AT(choice.together), 0, WORD, true, true},
};

_Static_assert(sizeof(pxl_optimize) == 4 && sizeof(PxCut) == 4 && sizeof(PxTogether) == 4,
               "a word's enum is a uint32_t");

enum { VALUE_BYTES = 12 * PX_CL_SIZED_KERNELS + 1, MOST_LOCAL = PX_CL_DRIVERS_SIZE - 1 };

/* The checksum is a sum over lines, so their order does not matter. */
static uint32_t checksum(const char *key, const char *value) {
    return (uint32_t)px_hash(px_hash(PX_HASH_START, key, strlen(key) + 1), value, strlen(value));
}

/* Takes the next word off a list. */
static bool next_word(const char **list, PxLine word) {
    *list += strspn(*list, " \t");
    const size_t length = strcspn(*list, " \t");
    px_line_set(word, "%.*s", (int)length, *list);
    *list += length;
    return length > 0;
}

/* ---- Reading ---- */

static bool read_number(const char **text, uint32_t max, uint32_t *number) {
    const char *start = *text;
    for (*number = 0; **text >= '0' && **text <= '9' && *number <= max; ++*text)
        *number = *number * 10 + (uint32_t)(**text - '0');
    return *text > start && *number <= max;
}

static bool read_word(const char *words, const char *text, uint32_t *place) {
    PxLine word;
    for (*place = 0; next_word(&words, word); ++*place)
        if (px_same_name(text, word))
            return true;
    return false;
}

static bool read_size(const char *text, PxClLocalSize *size) {
    uint32_t x = 0, y = 0;
    if (read_word("default driver", text, &x)) {
        *size = (PxClLocalSize){x ? PX_CL_DRIVERS_SIZE : 0, 0};
        return true;
    }
    if (!read_number(&text, MOST_LOCAL, &x) || *text++ != 'x' ||
        !read_number(&text, MOST_LOCAL, &y))
        return false;
    *size = (PxClLocalSize){(uint16_t)x, (uint16_t)y};
    return *text == '\0' && x > 0 && y > 0;
}

static bool read_sizes(const char *text, PxClLocalSize *sizes, uint32_t most) {
    PxLine word;
    for (uint32_t i = 0; next_word(&text, word); i++)
        if (i == most || !read_size(word, &sizes[i]))
            return false;
    return true;
}

static bool read_value(const Field *field, const char *text, void *to) {
    uint32_t number = 0;
    switch (field->kind) {
    case TEXT:
        px_line_set(to, "%s", text);
        return strlen(text) < PX_LINE_BYTES;
    case LOCAL_SIZE:
        return read_size(text, to);
    case LOCAL_SIZES:
        return read_sizes(text, to, PX_CL_SIZED_KERNELS);
    case NUMBER:
        if (!read_number(&text, field->max, &number) || *text != '\0')
            return false;
        break;
    default:
        if (!read_word(field->words, text, &number))
            return false;
    }
    if (field->kind == FLAG)
        *(bool *)to = number != 0;
    else
        memcpy(to, &number, sizeof number);
    return true;
}

static void read_check(PxEntryReader *reader, const char *value) {
    reader->damaged |= reader->has_check;
    reader->has_check = true;
    reader->unchecked = px_same_name(value, "none");
    reader->check = (uint32_t)strtoul(value, NULL, 16);
}

void px_entry_read_line(PxEntryReader *reader, char *line) {
    const size_t key_length = strcspn(line, " \t=");
    const char *value = line + key_length + strspn(line + key_length, " \t");
    if (*value != '=') {
        reader->damaged = true;
        return;
    }
    value += 1 + strspn(value + 1, " \t");
    line[key_length] = '\0';
    if (px_same_name(line, "check")) {
        read_check(reader, value);
        return;
    }
    /* A key that is not known here only counts towards the sum. */
    const char *key = line;
    for (uint32_t i = 0; i < PX_COUNT(fields); i++) {
        if (!px_same_name(line, fields[i].name))
            continue;
        key = fields[i].name;
        reader->damaged |= (reader->seen >> i & 1) != 0 ||
                           !read_value(&fields[i], value, (char *)reader->entry + fields[i].offset);
        reader->seen |= 1U << i;
    }
    reader->sum += checksum(key, value);
}

bool px_entry_is_sound(const PxEntryReader *reader) {
    const PxChoice *choice = &reader->entry->choice;
    for (uint32_t i = 0; i < PX_COUNT(fields); i++)
        if (!(reader->seen >> i & 1) && !fields[i].is_optional &&
            (choice->opencl || !fields[i].of_device))
            return false;
    return !reader->damaged && reader->has_check &&
           (reader->unchecked || reader->sum == reader->check) &&
           (choice->cl.item_pixels & (choice->cl.item_pixels - 1)) == 0;
}

/* ---- Writing ---- */

static void write_sizes(const PxClLocalSize *sizes, uint32_t count, char *text) {
    while (count > 1 && sizes[count - 1].x == 0)
        count--;
    for (const PxClLocalSize *size = sizes; size < sizes + count; size++) {
        if (size > sizes)
            *text++ = ' ';
        if (size->x == 0 || size->x == PX_CL_DRIVERS_SIZE)
            text = stpcpy(text, size->x == 0 ? "default" : "driver");
        else
            text += snprintf(text, 12, "%ux%u", size->x, size->y);
    }
}

static uint32_t number_at(const Field *field, const void *from) {
    uint32_t number = 0;
    memcpy(&number, from, field->kind == FLAG ? sizeof(bool) : sizeof number);
    return number;
}

static void write_value(const Field *field, const void *from, char text[VALUE_BYTES]) {
    if (field->kind == TEXT) {
        px_line_set(text, "%s", (const char *)from);
        return;
    }
    if (field->kind >= LOCAL_SIZE) {
        write_sizes(from, field->kind == LOCAL_SIZE ? 1 : PX_CL_SIZED_KERNELS, text);
        return;
    }
    const uint32_t number = number_at(field, from);
    px_line_set(text, "%u", number);
    const char *words = field->words;
    for (uint32_t place = 0; words && place <= number; place++)
        next_word(&words, text);
}

/* An entry has at most seven lines of text and one of sizes, so it always fits the buffer. */
void px_entry_format(const PxEntry *entry, char text[PX_ENTRY_BYTES]) {
    char *next = stpcpy(text, PX_HEADING " 1]\n");
    uint32_t sum = 0;
    for (const Field *field = fields; field < fields + PX_COUNT(fields); field++) {
        if ((field->of_device && !entry->choice.opencl) ||
            (field->is_optional && number_at(field, (const char *)entry + field->offset) == 0))
            continue;
        char value[VALUE_BYTES];
        write_value(field, (const char *)entry + field->offset, value);
        next = stpcpy(stpcpy(stpcpy(stpcpy(next, field->name), " = "), value), "\n");
        sum += checksum(field->name, value);
    }
    px_line_set(next, "check = %08x\n\n", sum);
}
