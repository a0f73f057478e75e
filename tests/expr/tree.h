/* Programs as trees, written from the manual and sharing no code with the product. */
#pragma once

#include "support/support.h"

typedef enum Kind {
    /* No operands. */
    NUMBER,
    CHANNEL,
    IMAGE,
    COLUMN,
    ROW,
    WIDTH,
    HEIGHT,
    PARAMETER,
    LOCAL,
    STATE,
    /* One. */
    LOOKUP,
    ABS,
    SQRT,
    NEGATE,
    COMPLEMENT,
    NOT,
    /* Two. */
    TIMES,
    OVER,
    MODULO,
    PLUS,
    MINUS,
    LEFT,
    RIGHT,
    BIT_AND,
    BIT_XOR,
    BIT_OR,
    BELOW,
    AT_MOST,
    ABOVE,
    AT_LEAST,
    EQUAL,
    UNEQUAL,
    BOTH,
    EITHER,
    LEAST,
    GREATEST,
    /* Three. */
    CHOICE,
    CLAMP,
    KINDS
} Kind;

typedef enum ChannelSet { SET_P, SET_RGB, SET_YUV } ChannelSet;

typedef struct Bounds {
    int64_t low, high;
} Bounds;

typedef struct Term {
    Kind kind;
    int64_t number; /* the value, or which channel, parameter, local, state or table */
    int32_t dx, dy;
    const struct Term *operand[3];
    Bounds bounds;
} Term;

typedef enum Effect { SET_LOCAL, START_STATE, SET_STATE, SET_CHANNEL, GIVE_RESULT } Effect;

typedef struct Statement {
    Effect effect;
    uint32_t target;
    const Term *value;
} Statement;

enum { MOST_TERMS = 1 << 15, MOST_STATEMENTS = 1100, MOST_ENTRIES = 1200 };
enum { LOCALS = 48, STATES = 4, TABLES = 3, PARAMETERS = 16 };

typedef struct Table {
    uint32_t count;
    int64_t entries[MOST_ENTRIES];
} Table;

typedef struct Tree {
    /* Given to the generator. */
    ChannelSet set;
    uint32_t width, height, white;
    uint32_t image_white; /* 0 without an image */
    /* Made by it. */
    uint32_t term_count, statement_count, table_count, parameter_count, state_count;
    Term terms[MOST_TERMS];
    Statement statements[MOST_STATEMENTS];
    Table tables[TABLES];
    Bounds parameters[PARAMETERS];
} Tree;

/* Invents a program that stays in 32 bits, with about `operations` before those of its outputs. */
void tree_generate(Tree *tree, Random *random, uint32_t operations);
/* Half of the time at an end of the bounds or beside one. */
int64_t number_within(Random *random, Bounds bounds);

/* With the fewest brackets that C allows, and random spacing. The caller frees it. */
char *tree_print(const Tree *tree, Random *random);

/* Of a kind from ABS on. The operands fit 32 bits, and a left shift's count is below 32. */
int64_t operate(Kind kind, int64_t a, int64_t b, int64_t c);

/* For the same kinds. Past 32 bits if the operation is not allowed. */
Bounds bounds_of(Kind kind, Bounds a, Bounds b, Bounds c);

/* Samples are row by row, in the tree's width and height. */
typedef struct Planes {
    const uint16_t *input[3], *image;
    uint16_t *output[3]; /* a bare value goes to the first */
    uint16_t *state[STATES];
    const int64_t *parameters;
    bool is_first_frame;
} Planes;

void tree_evaluate(const Tree *tree, const Planes *planes);
/* The sample that stands at `place` when `size` samples are mirrored about both ends. */
uint32_t mirrored(int64_t place, uint32_t size);
