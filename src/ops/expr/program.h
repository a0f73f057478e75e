/* A program of the expr stage, as a list of values in which operands come before their users.
 *
 *   text -> lexer.c, parser.c -> values -> bind.c -> values with ranges
 *                                                      |-> evaluate.c   the scalar reference
 *                                                      |-> lower.c      steps for the vector code
 *                                                      '-> source.c     OpenCL statements */
#pragma once

#include "graph/builder.h"

enum {
    PX_EXPR_MAX_TEXT = 64 * 1024,
    PX_EXPR_MAX_NESTING = 64,
    PX_EXPR_MAX_OPERATIONS = 1024,
    PX_EXPR_MAX_PARAMETERS = 16,
    PX_EXPR_MAX_STATES = 4,
    PX_EXPR_MAX_OFFSET = 7,
    PX_EXPR_CHANNELS = 3,
    /* The planes that a program reads, and those that it writes, are numbered alike: the channels,
     * the still image, which is only read, and the states. */
    PX_EXPR_IMAGE = PX_EXPR_CHANNELS,
    PX_EXPR_FIRST_STATE,
    PX_EXPR_PLANES = PX_EXPR_FIRST_STATE + PX_EXPR_MAX_STATES,
    /* A node's values are the parameters, and then this flag. */
    PX_EXPR_FIRST_FRAME_VALUE = PX_EXPR_MAX_PARAMETERS,
    PX_EXPR_NONE = UINT16_MAX /* in place of a value's index */
};

/* The parser writes the language's other operators with these. A comparison gives 0 or 1. */
typedef enum PxOperator {
    PX_EXPR_NUMBER,
    PX_EXPR_SAMPLE,    /* of plane `number`, at dx and dy */
    PX_EXPR_PARAMETER, /* the node's value `number` */
    PX_EXPR_X,
    PX_EXPR_Y,
    PX_EXPR_WIDTH,
    PX_EXPR_HEIGHT,
    PX_EXPR_ABS, /* from here on, one operand */
    PX_EXPR_SQRT,
    PX_EXPR_LOOKUP, /* in the table whose `length` entries start at `number` */
    PX_EXPR_ADD,    /* from here on, two */
    PX_EXPR_SUB,
    PX_EXPR_MUL,
    PX_EXPR_DIV,
    PX_EXPR_MOD,
    PX_EXPR_SHL,
    PX_EXPR_SHR,
    PX_EXPR_AND,
    PX_EXPR_OR,
    PX_EXPR_XOR,
    PX_EXPR_MIN,
    PX_EXPR_MAX,
    PX_EXPR_ABOVE,
    PX_EXPR_AT_MOST,
    PX_EXPR_EQUAL,
    PX_EXPR_UNEQUAL,
    PX_EXPR_SELECT /* three: a ? b : c */
} PxOperator;

static inline uint32_t px_operand_count(PxOperator op) {
    return (uint32_t)(op >= PX_EXPR_ABS) + (op >= PX_EXPR_ADD) + (op >= PX_EXPR_SELECT);
}

static inline bool px_is_comparison(PxOperator op) {
    return op >= PX_EXPR_ABOVE && op <= PX_EXPR_UNEQUAL;
}

/* Both ends are included. */
typedef struct PxRange {
    int32_t low, high;
} PxRange;

static inline bool px_within(PxRange range, int32_t low, int32_t high) {
    return range.low >= low && range.high <= high;
}

/* The bytes start..end - 1 of the program's text. */
typedef struct PxTextSpan {
    uint32_t start, end;
} PxTextSpan;

typedef struct PxExprValue {
    PxOperator op;
    uint16_t operand[3];
    int8_t dx, dy;
    int32_t number, length;
    PxRange range;
    PxTextSpan span;
} PxExprValue;

typedef enum PxChannelSet { PX_CHANNELS_P, PX_CHANNELS_RGB, PX_CHANNELS_YUV } PxChannelSet;

/* Once a program is bound, all its values are needed, all fit 32 bits, and these hold:
 *   - a result lies within its plane's range, and an index within its table;
 *   - a shift's count is 0 to 31, a square root's operand at least 0, and a condition 0 or 1. */
typedef struct PxProgram {
    const char *text;
    PxExprValue *values;
    uint32_t count;
    uint16_t result[PX_EXPR_PLANES]; /* PX_EXPR_NONE where the plane is not written */
    PxChannelSet channels;
    bool makes_gray;        /* result[0] is a bare value of the RGB or YUV set */
    const int32_t *entries; /* of all tables in turn */
    uint32_t entry_count;
    const char *doubt; /* why the text at `doubted` may not mean what it seems to; or NULL */
    PxTextSpan doubted;
} PxProgram;

/* The result of an operator with operands, other than a lookup. It must fit 32 bits. */
int32_t px_expr_apply(PxOperator op, int32_t a, int32_t b, int32_t c);
/* Sets the range of such a value from those of its operands. If the value might not fit 32 bits, or
 * a shift's count might be negative, it fails with a reason that quotes the value from `text`. */
pxl_status px_expr_bound(const char *text, PxExprValue *value, const PxRange operands[3]);

/* Sets the reason to "line L, column C: " and the message, and gives `status`. */
pxl_status px_expr_fail(pxl_status status, const char *text, uint32_t at, const char *format, ...)
    PX_PRINTF(4, 5);
/* A piece of the text on one line, shortened in the middle if it is long. */
typedef struct PxQuote {
    char text[64];
} PxQuote;
PxQuote px_expr_quote(const char *text, PxTextSpan span);
