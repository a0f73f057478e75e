/* A program for the vector code. Each step is one short loop over a chunk of a row, from one
 * register of scratch memory to another, so the cost of interpreting is shared by many pixels. */
#pragma once

#include "ops/expr/program.h"

/* Steps handle whole blocks of this many pixels. */
enum { PX_STEP_BLOCK = 64 };
enum { PX_STEP_OPERANDS = 4 };

/* The number in a name is the bits of the operands' lanes. U and S say unsigned and signed, where
 * that matters and is not plain: bytes are unsigned, and 32-bit lanes signed. Comparisons give
 * masks, which are all ones or zero. */
// clang-format off
#define PX_EACH_LANEWISE_STEP(X) \
    X(COPY) X(AND) X(OR) X(XOR) X(CLEAR) /* a & ~b */ X(SELECT) /* by the mask a */ \
    X(ADD_8) X(SUB_8) /* these two saturate */ X(DISTANCE_8) X(MIN_8) X(MAX_8) X(ABOVE_8) \
    X(EQUAL_8) X(SHR_8) X(AND_ABOVE_8) /* (a > b) & c */ X(SELECT_ABOVE_8) /* a > b ? c : d */ \
    X(SUB_16) X(MUL_16) X(ABS_S16) X(DISTANCE_U16) X(EQUAL_16) X(MIN_U16) X(MIN_S16) X(MAX_U16) \
    X(MAX_S16) X(ABOVE_U16) X(ABOVE_S16) X(DIV_U16) X(DIV_S16) \
    X(SCALE_U16) X(SCALE_S16) /* a * b >> (16 + shift), towards 0, for an unsigned b */ \
    X(SUB_32) X(MUL_32) X(ABS_32) X(MIN_32) X(MAX_32) X(ABOVE_32) X(EQUAL_32) X(SHL_32) X(SHR_32) \
    X(SMALL_DIV_32) /* for |a| below 2^20 */ X(DIV_32) X(SQRT_32)
#define PX_EACH_OTHER_STEP(X) \
    X(WIDEN_U8) X(WIDEN_S8) X(WIDEN_U16) X(WIDEN_S16) \
    X(WIDE_MUL_8) X(WIDE_MUL_U16) X(WIDE_MUL_S16) \
    X(NARROW_TO_U8) X(NARROW_TO_S8) X(NARROW_TO_U16) X(NARROW_TO_S16) /* these saturate */ \
    X(COLUMN) X(ROW) /* x and y, in 16 bits */ \
    X(LOOKUP_8) /* in a table of bytes */ X(LOOKUP_16) /* in one of 32-bit entries */ \
    X(SUM_16) X(SUM_32)
// clang-format on

#define PX_STEP_NAME(name) PX_STEP_##name,
typedef enum PxStepKind {
    PX_EACH_LANEWISE_STEP(PX_STEP_NAME) PX_EACH_OTHER_STEP(PX_STEP_NAME) PX_STEP_KINDS
} PxStepKind;

typedef struct PxStep PxStep;

typedef enum PxOperandKind {
    PX_NO_OPERAND,
    PX_FROM_NUMBER, /* the same in every lane; never a sum's term or a table's index */
    PX_FROM_INPUT,
    PX_FROM_STEP
} PxOperandKind;

typedef struct PxOperand {
    uint8_t kind;       /* a PxOperandKind */
    uint8_t lane_bytes; /* 1, 2 or 4 */
    uint16_t row;       /* of an input, among the call's */
    int32_t number;     /* 32 bits of the lanes, or else the bytes to the chunk's first pixel */
    PxStep *step;
} PxOperand;

typedef struct PxSumTerm {
    PxOperand operand;
    int32_t weight;
    /* The weight as the loops of a 16-bit sum load it: twice, and as a byte without its sign. */
    uint32_t weights;
    uint8_t magnitude;
    /* Its weight and the next term's. A 32-bit sum has them as words. A 16-bit sum has them twice
     * as bytes, or 0 if the two terms cannot be taken together. */
    uint32_t pair;
    uint32_t flip; /* in a 32-bit sum, 0x80008000 turns unsigned 16-bit lanes into signed ones */
} PxSumTerm;

/* (constant + each term times its weight) >> shift. The sum wraps, and is then read as signed or
 * unsigned; a result in narrower lanes saturates. The terms are in order of lane width, and bytes
 * with negative weights follow those with positive ones. */
typedef struct PxSum {
    PxSumTerm *terms;                             /* followed by a zeroed one */
    uint32_t positive_bytes, bytes, words, count; /* where each kind of term ends */
    uint32_t constant;
    bool is_unsigned;      /* only in a 16-bit sum */
    bool narrows_unsigned; /* a 32-bit sum with a 16-bit result */
} PxSum;

struct PxStep {
    PxStep *next, *previous;
    PxStepKind kind;
    uint32_t lane_bytes; /* of its result */
    PxOperand operand[PX_STEP_OPERANDS];
    int32_t shift;
    PxSum sum;
    const void *table; /* a table of bytes has room for 256 */
    uint32_t last_index;
    uint32_t extra_pixels; /* 0, or a block past the chunk, for a later step that reads ahead */

    int32_t output;   /* the row that it writes, or -1 for a register */
    uint32_t offset;  /* of that register in scratch memory */
    uint32_t readers; /* while registers are assigned */
};

typedef struct PxSteps {
    PxStep *first, *last;
    size_t chunk;         /* pixels, in whole blocks */
    size_t scratch_bytes; /* the registers, and after them room for a pointer to each sum term */
    size_t pointers_at;
    uint32_t count;
    const uint8_t *lane_bytes; /* by value: the width that it is computed in */
} PxSteps;

/* Where a program's planes are among a call's rows. */
typedef struct PxExprRows {
    uint16_t centre[PX_EXPR_PLANES]; /* the input row with dy = 0 */
    uint8_t above[PX_EXPR_PLANES];   /* the rows of its port before that one */
    uint8_t port[PX_EXPR_PLANES], output[PX_EXPR_PLANES];
    uint8_t sample_bytes[PX_EXPR_PLANES];
} PxExprRows;

/* For a program that is bound to single values of all parameters. Running out of memory is
 * remembered in the graph. */
void px_expr_lower(PxGraph *graph, const PxProgram *program, const PxExprRows *rows,
                   PxSteps *steps);
/* Drops the steps that no output needs, and gives the others their places and the chunk size. */
void px_assign_registers(PxGraph *graph, PxSteps *steps);
