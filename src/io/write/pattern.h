/* File names with a count (%d, %04d, {n}, {n:4}), an input's {name} or strftime fields. */
#pragma once

#include <time.h>

#include "base/status.h"
#include "io/write/target.h"

typedef struct PxPattern {
    const char *text;
    bool dated;
    bool counts, names, dates; /* it has a count; {name}; a strftime field */
    size_t fixed_length;       /* of the text before the first field; all of it if there is none */
} PxPattern;

typedef struct PxNameValues {
    uint64_t number;
    const char *input; /* or NULL */
    int64_t wall_clock_ns;
} PxNameValues;

typedef enum PxFieldKind {
    PX_FIELD_LETTER,
    PX_FIELD_PERCENT,
    PX_FIELD_COUNT,
    PX_FIELD_NAME,
    PX_FIELD_DATE
} PxFieldKind;

typedef struct PxField {
    PxFieldKind kind;
    size_t length; /* in the pattern */
    int digits;    /* the least of a count */
} PxField;

/* A percent sign that starts no field is an ordinary letter. */
PxField px_field_at(const char *text, bool dated);
/* strftime through a pointer, since the compiler cannot check a format that comes from the user. */
extern size_t (*const px_format_time)(char *, size_t, const char *, const struct tm *);

/* `text` outlives the pattern. */
PxPattern px_pattern_parse(const char *text, bool dated);
pxl_status px_pattern_expand(const PxPattern *pattern, const PxNameValues *values,
                             char path[PX_PATH_BYTES]);
/* Raises `values->number` above that of every file that the pattern could have named. */
pxl_status px_pattern_skip_existing(const PxPattern *pattern, PxNameValues *values);
/* Whether the pattern names the file at `path` with these values, for some count from `first` to
 * `last`. */
bool px_pattern_names(const PxPattern *pattern, PxNameValues values, uint64_t first, uint64_t last,
                      const char *path);
/* Whether `path` is the pattern's own spelling of some count. */
bool px_pattern_matches(const PxPattern *pattern, const char *path);
/* A glob that matches at least those paths. It is no longer than the pattern. */
void px_pattern_as_glob(const PxPattern *pattern, char *glob);
/* Whether a name has one of strftime's common fields, as opposed to the escapes of a URL. */
bool px_seems_dated(const char *text);
/* Whether bare pixels under this name might surprise. A field is no extension, and nor is a
 * number, apart from the one that H.264 often has. */
bool px_seems_typed(const char *name);
/* Makes the folders of `path` that the pattern's fields name. */
void px_pattern_make_folders(const PxPattern *pattern, const char *path);
