/* The options: one table for parsing and for --help. */
#pragma once

#include "cli/arguments.h"

/* What an option takes, and the type of its field. */
typedef enum OptionKind {
    OPTION_FLAG,    /* bool */
    OPTION_TEXT,    /* const char * */
    OPTION_TEXTS,   /* Texts; may be repeated */
    OPTION_WORD,    /* uint32_t; `value` lists the words */
    OPTION_BACKEND, /* pxl_backend */
    OPTION_WHOLE,   /* uint32_t */
    OPTION_INDEX,   /* uint32_t: the number plus 1 */
    OPTION_LARGE,   /* uint64_t, up to INT64_MAX */
    OPTION_REAL,    /* double, above 0 if `min` is 1 */
    OPTION_BYTES,   /* uint64_t */
    OPTION_BITRATE, /* uint32_t */
    OPTION_SPLIT,   /* Split; its seconds are as a REAL */
    OPTION_STRIDES, /* uint32_t[3] */
    OPTION_SIZE     /* Size */
} OptionKind;

typedef enum OptionGroup {
    GROUP_JOB,
    GROUP_INPUT,
    GROUP_CAMERA,
    GROUP_OUTPUT,
    GROUP_SPEED,
    GROUP_KERNEL,
    GROUP_COMPARE,
    GROUP_REPORT,
    GROUP_COUNT
} OptionGroup;

typedef struct Option {
    const char *name;  /* with its dashes */
    const char *value; /* how --help shows the value; NULL for a flag */
    const char *help;
    OptionGroup group;
    OptionKind kind;
    bool per_output; /* `offset` is in OutputArguments, not in Arguments */
    uint16_t offset;
    uint32_t min, max;
    char letter; /* the short form, if any */
} Option;

enum { MAX_OPTIONS = 96 };
extern const Option options[];
extern const size_t option_count;

/* Parses `text` into `field`. Returns an exit status, having said what is allowed. */
int option_store(const Option *option, const char *text, void *field);
