/* What a program means, one sample at a time in 64 bits. */
#include "tree.h"

typedef struct Sample {
    const Tree *tree;
    const Planes *planes;
    uint32_t x, y;
    size_t index;
    int64_t locals[LOCALS];
} Sample;

uint32_t mirrored(int64_t place, uint32_t size) {
    const int64_t last = (int64_t)size - 1;
    while (last > 0 && (place < 0 || place > last))
        place = place < 0 ? -place : 2 * last - place;
    return last > 0 ? (uint32_t)place : 0;
}

static int64_t limited(int64_t value, int64_t low, int64_t high) {
    return PX_MIN(PX_MAX(value, low), high);
}

static int64_t root_of(int64_t value) {
    int64_t root = 0;
    for (int64_t bit = 1 << 15; bit > 0; bit /= 2)
        if ((root + bit) * (root + bit) <= value)
            root += bit;
    return root;
}

int64_t operate(Kind kind, int64_t a, int64_t b, int64_t c) {
    switch (kind) {
    case ABS:
        return a < 0 ? -a : a;
    case SQRT:
        return root_of(a);
    case NEGATE:
        return -a;
    case COMPLEMENT:
        return -a - 1;
    case NOT:
        return a == 0;
    case TIMES:
        return a * b;
    case OVER:
        return b ? a / b : 0;
    case MODULO:
        return b ? a % b : 0;
    case PLUS:
        return a + b;
    case MINUS:
        return a - b;
    case LEFT:
        return a * (INT64_C(1) << b);
    case RIGHT:
        return a >> PX_MIN(b, 63);
    case BIT_AND:
        return a & b;
    case BIT_XOR:
        return a ^ b;
    case BIT_OR:
        return a | b;
    case BELOW:
        return a < b;
    case AT_MOST:
        return a <= b;
    case ABOVE:
        return a > b;
    case AT_LEAST:
        return a >= b;
    case EQUAL:
        return a == b;
    case UNEQUAL:
        return a != b;
    case BOTH:
        return a && b;
    case EITHER:
        return a || b;
    case LEAST:
        return PX_MIN(a, b);
    case GREATEST:
        return PX_MAX(a, b);
    case CHOICE:
        return a ? b : c;
    case CLAMP:
        return limited(a, b, c);
    default:
        ck_abort_msg("kind %d is no operation", (int)kind);
    }
}

static int64_t neighbour(const Sample *at, const uint16_t *plane, const Term *term) {
    const uint32_t width = at->tree->width, height = at->tree->height;
    return plane[(size_t)mirrored((int64_t)at->y + term->dy, height) * width +
                 mirrored((int64_t)at->x + term->dx, width)];
}

static int64_t value_of(const Sample *at, const Term *term) {
    int64_t operands[3] = {0};
    for (size_t i = 0; i < 3 && term->operand[i]; i++)
        operands[i] = value_of(at, term->operand[i]);
    switch (term->kind) {
    case NUMBER:
        return term->number;
    case CHANNEL:
        return neighbour(at, at->planes->input[term->number], term);
    case IMAGE:
        return neighbour(at, at->planes->image, term);
    case COLUMN:
        return at->x;
    case ROW:
        return at->y;
    case WIDTH:
        return at->tree->width;
    case HEIGHT:
        return at->tree->height;
    case PARAMETER:
        return at->planes->parameters[term->number];
    case LOCAL:
        return at->locals[term->number];
    case STATE:
        return at->planes->state[term->number][at->index];
    case LOOKUP: {
        const Table *table = &at->tree->tables[term->number];
        return table->entries[limited(operands[0], 0, table->count - 1)];
    }
    default:
        return operate(term->kind, operands[0], operands[1], operands[2]);
    }
}

static void perform(Sample *at, const Statement *statement) {
    const int64_t value = value_of(at, statement->value);
    const uint32_t target = statement->target;
    if (statement->effect == SET_LOCAL)
        at->locals[target] = value;
    else if (statement->effect == SET_CHANNEL || statement->effect == GIVE_RESULT)
        at->planes->output[target][at->index] = (uint16_t)limited(value, 0, at->tree->white);
    else if (statement->effect == SET_STATE || at->planes->is_first_frame)
        at->planes->state[target][at->index] = (uint16_t)limited(value, 0, UINT16_MAX);
}

void tree_evaluate(const Tree *tree, const Planes *planes) {
    Sample at = {.tree = tree, .planes = planes};
    for (at.y = 0; at.y < tree->height; at.y++)
        for (at.x = 0; at.x < tree->width; at.x++, at.index++)
            for (uint32_t i = 0; i < tree->statement_count; i++)
                perform(&at, &tree->statements[i]);
}
