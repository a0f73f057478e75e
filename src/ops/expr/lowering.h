/* What the lower*.c files share. */
#pragma once

#include "ops/expr/steps.h"

/* The ways in which a value can lie in a register. */
typedef enum PxForm {
    PX_AS_BYTES,     /* clamped to 0..255 */
    PX_AS_WORDS,     /* its low 16 bits */
    PX_AS_LONGS,     /* exact */
    PX_AS_BYTE_MASK, /* these three are for a value that is 0 or 1 */
    PX_AS_WORD_MASK,
    PX_AS_LONG_MASK,
    PX_FORMS
} PxForm;

/* A value as a function of one sample of 8 bits. */
typedef struct PxCurve {
    uint16_t sample;      /* PX_EXPR_NONE if it depends on more */
    uint32_t cost;        /* of computing it from the sample */
    const int32_t *cases; /* by the sample's level, once they are needed */
} PxCurve;

typedef struct PxLowered {
    PxCurve curve;
    PxOperand form[PX_FORMS]; /* those that have been made */
    uint16_t uses;
    uint16_t depth; /* how far lowering it may recurse; 0 for a leaf, and once it is made early */
} PxLowered;

/* A value times a weight, modulo 2^32. */
typedef struct PxWeighted {
    uint16_t value;
    uint32_t weight;
} PxWeighted;

typedef struct PxLowering {
    PxGraph *graph;
    const PxProgram *program;
    const PxExprRows *rows;
    PxSteps *steps;
    PxLowered *lowered;  /* by value */
    uint8_t *lane_bytes; /* by value: the narrowest in which its own operator gives it */
    uint8_t *used_bytes; /* by value: those in which it did, if narrower or wrapped; else 0 */
    PxWeighted *parts;   /* room to take a sum apart */
    PxStep spare;        /* stands in once memory has run out */
} PxLowering;

static inline bool px_fits_byte(PxRange range) {
    return px_within(range, 0, UINT8_MAX);
}

static inline bool px_fits_signed_word(PxRange range) {
    return px_within(range, INT16_MIN, INT16_MAX);
}

static inline bool px_fits_unsigned_word(PxRange range) {
    return px_within(range, 0, UINT16_MAX);
}

static inline bool px_fits_word(PxRange range) {
    return px_fits_signed_word(range) || px_fits_unsigned_word(range);
}

static inline const PxExprValue *px_operand_of(const PxLowering *lowering, const PxExprValue *value,
                                               uint32_t index) {
    return &lowering->program->values[value->operand[index]];
}

/* A sum, a difference or a multiple. */
static inline bool px_is_linear(const PxLowering *lowering, const PxExprValue *value) {
    return value->op == PX_EXPR_ADD || value->op == PX_EXPR_SUB ||
           (value->op == PX_EXPR_MUL && px_operand_of(lowering, value, 1)->op == PX_EXPR_NUMBER);
}

static inline bool px_is_made(const PxLowering *lowering, uint16_t value, PxForm form) {
    return lowering->lowered[value].form[form].kind != PX_NO_OPERAND;
}

static inline PxOperand px_result_of(PxStep *step) {
    return (PxOperand){PX_FROM_STEP, (uint8_t)step->lane_bytes, .step = step};
}

static inline PxOperand px_samples_at(const PxLowering *lowering, int32_t plane, int32_t dx,
                                      int32_t dy) {
    const uint8_t bytes = lowering->rows->sample_bytes[plane];
    return (PxOperand){PX_FROM_INPUT, bytes, (uint16_t)(lowering->rows->centre[plane] + dy),
                       dx * bytes};
}

#define PX_NOTHING ((PxOperand){PX_NO_OPERAND})

/* Adds the steps that give the value in that form, unless there are some already. */
PxOperand px_lower_value(PxLowering *lowering, uint16_t value, PxForm form);

static inline const PxExprValue *px_value_at(const PxLowering *lowering, uint16_t index) {
    return &lowering->program->values[index];
}

static inline PxRange px_operand_range(const PxLowering *lowering, const PxExprValue *value,
                                       uint32_t index) {
    return px_operand_of(lowering, value, index)->range;
}

static inline bool px_is_number(const PxExprValue *value, int32_t number) {
    return value->op == PX_EXPR_NUMBER && value->number == number;
}

static inline PxOperand px_operand_as(PxLowering *lowering, const PxExprValue *value,
                                      uint32_t index, PxForm form) {
    return px_lower_value(lowering, value->operand[index], form);
}

static inline bool px_is_lanes(PxOperand operand, int32_t lanes) {
    return operand.kind == PX_FROM_NUMBER && operand.number == lanes;
}

static inline bool px_is_bitwise(PxOperator op) {
    return op >= PX_EXPR_AND && op <= PX_EXPR_XOR;
}

static inline PxStepKind px_bitwise_step(PxOperator op) {
    return (PxStepKind)(PX_STEP_AND + op - PX_EXPR_AND);
}

static inline bool px_is_fixed_shift(const PxLowering *lowering, const PxExprValue *value) {
    return value->op == PX_EXPR_SHR && px_operand_of(lowering, value, 1)->op == PX_EXPR_NUMBER;
}

/* Its operands must have been made already. */
PxStep *px_add_step(PxLowering *lowering, PxStepKind kind, uint32_t lane_bytes);
PxOperand px_step_of(PxLowering *lowering, PxStepKind kind, uint32_t lane_bytes, PxOperand a,
                     PxOperand b);
/* A step whose result has the lanes of its operands. */
PxOperand px_lanewise(PxLowering *lowering, PxStepKind kind, PxOperand a, PxOperand b);
PxOperand px_number_in(uint32_t lane_bytes, int32_t number);
/* A step on the value's first two operands, or on its only one. */
PxOperand px_step_on_operands(PxLowering *lowering, const PxExprValue *value, PxForm form,
                              PxStepKind kind, uint32_t lane_bytes);

bool px_is_byte(const PxLowering *lowering, uint16_t index);
bool px_has_byte_operands(const PxLowering *lowering, const PxExprValue *value);
bool px_has_word_operands(const PxLowering *lowering, const PxExprValue *value);
/* Of two steps that are listed as U16 and then S16, the one for the value's operands. */
PxStepKind px_by_sign(const PxLowering *lowering, const PxExprValue *value, PxStepKind kind);
/* Whether the value is 0 or 1 because it compares, or joins such values. */
bool px_is_condition(const PxLowering *lowering, const PxExprValue *value);
/* Whether its own operator gives the value, clamped to a byte, with no step for narrowing. */
bool px_works_in_bytes(const PxLowering *lowering, const PxExprValue *value);
/* Whether it gives the value's low 16 bits in 16-bit lanes. */
bool px_works_in_words(const PxLowering *lowering, const PxExprValue *value);
uint8_t px_own_lane_bytes(const PxLowering *lowering, const PxExprValue *value);

/* `a` where the mask is set, and 0 elsewhere. */
PxOperand px_keep_where(PxLowering *lowering, PxOperand mask, PxOperand a);
/* A value that is 0 or 1, in one of the forms of a mask. */
PxOperand px_lower_mask(PxLowering *lowering, uint16_t index, PxForm form);
/* A value whose operator is `?:`. */
PxOperand px_lower_choice(PxLowering *lowering, const PxExprValue *value, PxForm form);

/* One step for (value >> shift) and all the sums and multiples that the value is made of. `is_own`
 * says that the value is linear and that this step is to make it; otherwise it may be one term.
 * The sum has lanes of `sum_bytes`, 2 or 4, and the result has those or half. A 16-bit sum that is
 * shifted needs a value that fits a word, and one that is only narrowed a signed word. */
PxStep *px_lower_sum(PxLowering *lowering, uint16_t value, bool is_own, int32_t shift,
                     uint32_t sum_bytes, uint32_t lane_bytes);

/* Fills in the value's curve from its lane width and its operands' curves. */
void px_trace_curve(PxLowering *lowering, uint16_t index);
/* Whether a table gives the value faster than its operators do. */
bool px_is_costly_curve(const PxLowering *lowering, uint16_t index);
/* One step that looks such a value up, clamped to a byte. */
PxStep *px_lower_curve(PxLowering *lowering, uint16_t index);
