/* The descriptor of an operation: the one source for parsing, help, validation and random tests. */
#pragma once

#include "base/maths.h"
#include "base/random.h"
#include "ops/picture.h"

enum { PX_MAX_PARAMS = 8, PX_MAX_NUMBERS = 9, PX_MAX_FREE_KEYS = 16 };

enum { PX_ANY_COUNT = INT32_MAX };

typedef enum PxParamKind {
    PX_PARAM_PLAIN,   /* one of `words`, or numbers */
    PX_PARAM_FORMAT,  /* a pixel format */
    PX_PARAM_COLOUR,  /* RRGGBB, as three numbers */
    PX_PARAM_BOXES,   /* for px_read_box_list; `count` says how many */
    PX_PARAM_STILL,   /* the name of a picture, for px_graph_still */
    PX_PARAM_FILE,    /* the name of any other file, for px_graph_file */
    PX_PARAM_PROGRAM, /* these two are text that the operation reads itself */
    PX_PARAM_WEIGHTS,
    PX_PARAM_TEXT
} PxParamKind;

typedef struct PxParam {
    const char *name;
    const char *summary;
    const char *fallback; /* parsed if none is given; "" leaves it out; NULL makes it required */
    PxParamKind kind;
    const char *words; /* separated by '|' */
    /* Numbers are allowed if max > min. The letters of `form` name them and the rest separates
     * them, as in "WxH+X+Y" or "R/G/B"; NULL is one number. */
    const char *form;
    uint32_t short_form; /* how many numbers will do as well, if any; or PX_ANY_COUNT */
    double min, max;
    double step; /* numbers are min + k * step; 0 for any real */
    /* The most that a PX_PARAM_FILE may hold. Any other kind that sets this takes @NAME as well. */
    size_t most_bytes;
    bool is_black_level; /* of a mosaic; a camera's automatic exposure meters from it */
} PxParam;

typedef struct PxValue {
    bool present;
    int32_t word;   /* which of `words`, or -1 */
    uint32_t count; /* of numbers */
    double number[PX_MAX_NUMBERS];
    pxl_format format;
    pxl_range format_range; /* what the format's name implies */
    const char *text;       /* as written, without quotes */
    const char *file;       /* the file that it names, without any @; or NULL */
    const char *key;        /* of a free key; otherwise NULL */
} PxValue;

/* What an operation declares about itself. Every one takes 8-bit gray, YUV and RGB. Whether a stage
 * remembers earlier frames can depend on its values, so px_graph_remember declares it. */
typedef enum PxTrait {
    PX_SCALE_FREE = 1 << 0,   /* it works alike on a picture that was decoded at a smaller scale */
    PX_TAKES_DEEP = 1 << 1,   /* otherwise deep gray is scaled to 8 bits first */
    PX_TAKES_MOSAIC = 1 << 2, /* of any depth; otherwise isp is applied first */
    PX_MEASURES = 1 << 3,     /* it fills in pxl_measures */
    PX_DETECTS_MOTION = 1 << 4, /* it sets pxl_measures.motion */
    /* Keys that it does not list are allowed. Their values follow the others, as text, up to one
     * that is not present. */
    PX_TAKES_FREE_KEYS = 1 << 5,
    PX_ONLY_MOVES = 1 << 6 /* pixels go where its mapping says, unscaled and unchanged */
} PxTrait;

typedef struct PxOp {
    const char *name;
    const char *summary;
    const PxParam *params;
    uint32_t param_count;
    uint32_t traits;
    /* Adds the nodes, with their constants, and updates the picture. `values` follows `params`. */
    pxl_status (*plan)(PxGraph *graph, PxPicture *picture, const PxValue *values);
    /* For the self-test, where numbers that are drawn one by one would make no sense. It writes
     * them all, as they follow the stage's name, in at most 160 bytes. NULL for most operations. */
    void (*invent)(PxRandom *random, const pxl_desc *input, char *text, size_t bytes);
    /* Checks what the table cannot describe, as far as is possible without a frame; or NULL. */
    pxl_status (*check)(const PxValue *values);
} PxOp;

/* NULL past the last. */
const PxOp *px_op(uint32_t index);

/* A number of a parameter whose step is whole. */
static inline int32_t px_whole(const PxValue *value, uint32_t index) {
    return (int32_t)value->number[index];
}

/* The same for a parameter whose minimum is 0 or more. */
static inline uint32_t px_unsigned(const PxValue *value, uint32_t index) {
    return (uint32_t)px_whole(value, index);
}
