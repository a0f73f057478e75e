/* Random programs. Evenly drawn ones would mostly saturate, and never look like what people write,
 * so these favour common idioms and ranges that end at the edge of a lane. */
#include "tree.h"

typedef struct Generator {
    Tree *tree;
    Random *random;
    uint32_t operations; /* made so far; printing may drop some, but repeats none */
    uint32_t allowance;  /* once `operations` reaches it, only leaves are made */
    uint32_t local_count;
    int32_t reach;
    Bounds locals[LOCALS];
} Generator;

static const Bounds edges[] = {
    {0, 1},
    {0, 15},
    {0, 16},
    {0, 127},
    {0, 128},
    {0, 255},
    {0, 255},
    {0, 256},
    {1, 255},
    {-128, 127},
    {-129, 127},
    {-255, 255},
    {-1, 0},
    {-255, 0},
    {0, 1023},
    {0, 32767},
    {0, 32768},
    {0, 65535},
    {0, 65536},
    {-32768, 32767},
    {-32769, 32767},
    {-1000, 1000},
    {100, 355},
    {0, (1 << 20) - 1},
    {-(1 << 20), 1 << 20},
    {0, 1 << 24},
    {0, INT32_MAX},
    {-INT32_MAX, INT32_MAX},
};

static bool one_in(Generator *g, uint32_t count) {
    return random_between(g->random, 1, count) == 1;
}

static int64_t between(Random *random, int64_t low, int64_t high) {
    return low + random_between(random, 0, (uint32_t)(high - low));
}

int64_t number_within(Random *random, Bounds bounds) {
    const int64_t step = between(random, 0, PX_MIN(1, bounds.high - bounds.low));
    const int64_t way = between(random, 0, 3);
    return way == 0   ? bounds.low + step
           : way == 1 ? bounds.high - step
                      : between(random, bounds.low, bounds.high);
}

static Term *add_term(Generator *g, Kind kind, int64_t number, Bounds bounds) {
    REQUIRE(g->tree->term_count < MOST_TERMS, "the tree is full");
    Term *term = &g->tree->terms[g->tree->term_count++];
    *term = (Term){.kind = kind, .number = number, .bounds = bounds};
    return term;
}

static const Term *number(Generator *g, int64_t value) {
    g->operations += value < 0;
    return add_term(g, NUMBER, value, (Bounds){value, value});
}

/* Just `a`, if the result could leave 32 bits. */
static const Term *apply(Generator *g, Kind kind, const Term *a, const Term *b, const Term *c) {
    const Bounds bounds = bounds_of(kind, a->bounds, (b ? b : a)->bounds, (c ? c : a)->bounds);
    if (bounds.low < INT32_MIN || bounds.high > INT32_MAX)
        return a;
    Term *term = add_term(g, kind, 0, bounds);
    term->operand[0] = a;
    term->operand[1] = b;
    term->operand[2] = c;
    g->operations++;
    return term;
}

static const Term *with(Generator *g, const Term *a, Kind kind, int64_t value) {
    return apply(g, kind, a, number(g, value), NULL);
}

static const Term *clamped(Generator *g, const Term *a, Bounds bounds) {
    const Term *low = number(g, bounds.low);
    return apply(g, CLAMP, a, low, number(g, bounds.high));
}

static const Term *sample(Generator *g, int64_t channel, int32_t dx, int32_t dy) {
    Term *term = add_term(g, CHANNEL, channel, (Bounds){0, g->tree->white});
    term->dx = dx;
    term->dy = dy;
    return term;
}

static int64_t any_channel(Generator *g) {
    return between(g->random, 0, g->tree->set == SET_P ? 0 : 2);
}

static const Term *any_sample(Generator *g, bool of_image) {
    const int32_t reach = one_in(g, 3) ? 0 : g->reach;
    Term *term = of_image ? add_term(g, IMAGE, 0, (Bounds){0, g->tree->image_white})
                          : add_term(g, CHANNEL, any_channel(g), (Bounds){0, g->tree->white});
    term->dx = (int32_t)between(g->random, -reach, reach);
    term->dy = (int32_t)between(g->random, -reach, reach);
    return term;
}

static const Term *variable(Generator *g, Kind kind, int64_t index) {
    return add_term(g, kind, index,
                    kind == LOCAL   ? g->locals[index]
                    : kind == STATE ? (Bounds){0, UINT16_MAX}
                                    : g->tree->parameters[index]);
}

static const Term *constant(Generator *g, Bounds near) {
    const uint32_t count = g->tree->parameter_count;
    switch (between(g->random, 0, 7)) {
    case 0:
        return number(g, INT64_C(1) << between(g->random, 0, 16));
    case 1:
        return number(g, number_within(g->random, RANDOM_ITEM(g->random, edges)));
    case 2:
    case 3:
        return number(g, between(g->random, -3, 12));
    case 4:
    case 5:
        if (count > 0)
            return variable(g, PARAMETER, between(g->random, 0, count - 1));
        break;
    default:
        break;
    }
    const int64_t value = number_within(g->random, near);
    return number(g, PX_MAX(value, -INT32_MAX));
}

static const Term *leaf(Generator *g) {
    const Tree *tree = g->tree;
    const int64_t way = between(g->random, 0, 19);
    if (way < 6 && g->local_count > 0)
        return variable(g, LOCAL, between(g->random, 0, g->local_count - 1));
    if (way >= 6 && way < 9 && tree->state_count > 0)
        return variable(g, STATE, between(g->random, 0, tree->state_count - 1));
    if (way == 9) {
        const Kind kind = (Kind)between(g->random, COLUMN, one_in(g, 3) ? HEIGHT : ROW);
        const int64_t side = kind == COLUMN || kind == WIDTH ? tree->width : tree->height;
        return add_term(g, kind, 0, kind < WIDTH ? (Bounds){0, side - 1} : (Bounds){side, side});
    }
    return way == 10 ? constant(g, (Bounds){0, UINT8_MAX})
                     : any_sample(g, way > 16 && tree->image_white > 0);
}

static const Term *add_weighted(Generator *g, const Term *sum, const Term *term, int64_t weight) {
    const bool subtracts = sum && weight < 0;
    if (weight != (subtracts ? -1 : 1))
        term = with(g, term, TIMES, subtracts ? -weight : weight);
    return sum ? apply(g, subtracts ? MINUS : PLUS, sum, term, NULL) : term;
}

/* Divides by about the sum's greatest gain, in one of the ways that people round. */
static const Term *normalised(Generator *g, const Term *sum) {
    int64_t bits = between(g->random, 0, 1);
    while ((sum->bounds.high - sum->bounds.low) >> bits > 2 * (int64_t)g->tree->white)
        bits++;
    if (one_in(g, 2))
        sum = with(g, sum, PLUS, (INT64_C(1) << bits) / 2);
    return one_in(g, 3) ? with(g, sum, OVER, between(g->random, 1, INT64_C(1) << bits))
                        : with(g, sum, RIGHT, bits);
}

static const Term *any_term(Generator *g, uint32_t depth);

static const Term *weighted_sum(Generator *g, uint32_t depth) {
    static const Bounds weights[] = {{1, 1},   {-1, 1},     {1, 4},         {-8, 8},
                                     {0, 127}, {-128, 255}, {-32768, 32768}};
    const Bounds weight = RANDOM_ITEM(g->random, weights);
    const Term *sum = NULL;
    for (int64_t count = between(g->random, 2, one_in(g, 5) ? 12 : 4); count > 0; count--) {
        const Term *term = any_term(g, one_in(g, 4) ? depth : 0);
        sum = add_weighted(g, sum, term, number_within(g->random, weight));
        if (g->operations >= g->allowance + 20)
            break;
    }
    return one_in(g, 4) ? sum : normalised(g, sum);
}

/* A window whose weights are a row times a column. */
static const Term *separable_sum(Generator *g) {
    const int64_t channel = any_channel(g), lowest = one_in(g, 2) ? 1 : -2;
    const int32_t across = (int32_t)between(g->random, 1, 2), down = across == 2 ? 1 : 2;
    int64_t row[5];
    for (size_t i = 0; i < PX_COUNT(row); i++)
        row[i] = between(g->random, lowest, 4);
    const Term *sum = NULL;
    for (int32_t dy = -1; dy <= down; dy++) {
        const int64_t factor = between(g->random, lowest, 3);
        for (int32_t dx = -across; dx <= across; dx++)
            sum = add_weighted(g, sum, sample(g, channel, dx, dy), factor * row[dx + across]);
    }
    return normalised(g, sum);
}

static const Term *lookup(Generator *g, const Term *index) {
    const int64_t which = between(g->random, 0, g->tree->table_count - 1);
    const Table *table = &g->tree->tables[which];
    Bounds bounds = {INT64_MAX, INT64_MIN};
    for (uint32_t i = 0; i < table->count; i++)
        bounds = bounds_of(CHOICE, bounds, bounds, (Bounds){table->entries[i], table->entries[i]});
    if (!one_in(g, 3))
        index = one_in(g, 2) ? with(g, index, MODULO, table->count + 1)
                             : with(g, index, RIGHT, between(g->random, 0, 8));
    Term *term = add_term(g, LOOKUP, which, bounds);
    term->operand[0] = index;
    g->operations++;
    return term;
}

/* Stretches or shrinks a value to fill a range, and then pins it there. */
static const Term *at_edge(Generator *g, const Term *a) {
    const Bounds edge = RANDOM_ITEM(g->random, edges);
    const int64_t span = a->bounds.high - a->bounds.low + 1, wanted = edge.high - edge.low;
    a = span > wanted ? with(g, a, OVER, PX_MIN(span / (wanted + 1) + 1, INT32_MAX))
                      : with(g, a, TIMES, PX_MIN(wanted / span + 1, INT32_MAX));
    if (edge.low < 0 && a->bounds.low >= 0)
        a = with(g, a, MINUS, a->bounds.high / 2 + 1);
    return clamped(g, a, edge);
}

static const Term *binary(Generator *g, Kind kind, const Term *a, uint32_t depth) {
    if (kind == LEFT || kind == RIGHT) {
        const int64_t most = one_in(g, 6) ? 40 : one_in(g, 2) ? 16 : 7;
        if (!one_in(g, 4))
            return with(g, a, kind, between(g->random, 0, most));
        return apply(g, kind, a, with(g, any_term(g, depth), BIT_AND, most - 1), NULL);
    }
    const Term *b = one_in(g, 2) ? constant(g, a->bounds) : any_term(g, depth);
    return one_in(g, 4) ? apply(g, kind, b, a, NULL) : apply(g, kind, a, b, NULL);
}

static const Term *condition(Generator *g, uint32_t depth) {
    if (depth > 0 && g->operations < g->allowance && one_in(g, 3)) {
        const Term *a = condition(g, depth - 1), *b = condition(g, depth - 1);
        return one_in(g, 5) ? apply(g, NOT, a, NULL, NULL)
                            : apply(g, one_in(g, 2) ? BOTH : EITHER, a, b, NULL);
    }
    const Term *a = any_term(g, depth);
    return one_in(g, 8) ? a : binary(g, (Kind)between(g->random, BELOW, UNEQUAL), a, depth);
}

static const Term *choice(Generator *g, uint32_t depth) {
    const Term *test = condition(g, depth), *branch[2];
    const bool is_mask = one_in(g, 4);
    const int64_t full = one_in(g, 2) ? g->tree->white : UINT8_MAX, lit = between(g->random, 0, 1);
    for (int64_t i = 0; i < 2; i++)
        branch[i] = is_mask || one_in(g, 5) ? number(g, i == lit ? full : 0) : any_term(g, depth);
    return apply(g, CHOICE, test, branch[0], branch[1]);
}

static const Term *any_term(Generator *g, uint32_t depth) {
    if (depth-- == 0 || g->operations >= g->allowance)
        return leaf(g);
    const int64_t way = between(g->random, 0, 29);
    if (way < 3)
        return weighted_sum(g, depth);
    if (way < 6)
        return choice(g, depth);
    if (way == 6 && g->reach > 1)
        return separable_sum(g);
    const Term *a = any_term(g, depth);
    if (way < 9)
        return g->tree->table_count ? lookup(g, a) : a;
    if (way < 12)
        return at_edge(g, a);
    if (way == 12)
        return apply(g, ABS, binary(g, MINUS, a, depth), NULL, NULL);
    if (way == 13)
        return clamped(g, binary(g, one_in(g, 2) ? PLUS : MINUS, a, depth),
                       RANDOM_ITEM(g->random, edges));
    if (way == 14)
        return normalised(g, binary(g, TIMES, a, depth));
    if (way == 15) {
        const Term *low = any_term(g, 0);
        return apply(g, CLAMP, a, low, any_term(g, depth));
    }
    if (way < 19)
        return apply(g, (Kind)between(g->random, ABS, NOT), a, NULL, NULL);
    return binary(g, (Kind)between(g->random, TIMES, way < 26 ? BIT_OR : GREATEST), a, depth);
}

/* Usually brings a value into the output's range, where a wrong one shows. */
static const Term *revealed(Generator *g, const Term *a) {
    const int64_t white = g->tree->white, span = a->bounds.high - a->bounds.low;
    switch (between(g->random, 0, 5)) {
    case 0:
        return with(g, a, BIT_AND, white);
    case 1:
        return with(g, with(g, with(g, a, MODULO, 127), PLUS, 127), TIMES,
                    white / 255 + !(white / 255));
    case 2:
        return with(g, with(g, a, MINUS, PX_MAX(a->bounds.low, -INT32_MAX)), OVER,
                    span / (white + 1) / 2 + 1);
    default:
        return a;
    }
}

static void add_statement(Generator *g, Effect effect, uint32_t target, const Term *value) {
    g->tree->statements[g->tree->statement_count++] = (Statement){effect, target, value};
    g->operations += effect == SET_STATE || effect == START_STATE;
    if (effect == SET_LOCAL)
        g->locals[target] = value->bounds;
}

static const Term *statement_value(Generator *g) {
    g->allowance = g->operations + 10;
    return any_term(g, random_between(g->random, 1, 4));
}

static void declare(Generator *g) {
    static const uint32_t lengths[] = {1, 2, 5, 8, 16, 17, 32, 33, 64, 255, 256, 257, MOST_ENTRIES};
    Tree *tree = g->tree;
    tree->parameter_count = one_in(g, 40) ? PARAMETERS : random_between(g->random, 0, 2);
    for (uint32_t i = 0; i < tree->parameter_count; i++)
        tree->parameters[i] = one_in(g, 2) ? (Bounds){0, UINT8_MAX} : RANDOM_ITEM(g->random, edges);
    tree->table_count = one_in(g, 2) ? random_between(g->random, 1, TABLES) : 0;
    for (Table *table = tree->tables; table < tree->tables + tree->table_count; table++) {
        const Bounds bounds = one_in(g, 3) ? (Bounds){0, UINT8_MAX} : RANDOM_ITEM(g->random, edges);
        table->count = RANDOM_ITEM(g->random, lengths);
        for (uint32_t i = 0; i < table->count; i++)
            table->entries[i] = number_within(g->random, bounds);
    }
}

/* Assigns a local or a state. A new value often builds on the old, so that little is dead. */
static void assign(Generator *g, uint32_t states) {
    Tree *tree = g->tree;
    const Term *value = statement_value(g);
    if (tree->state_count < states) {
        add_statement(g, START_STATE, tree->state_count++, value);
        return;
    }
    const bool is_state = states > 0 && one_in(g, 2);
    const uint32_t count = is_state ? states : g->local_count;
    if (!is_state && count < LOCALS && (count == 0 || one_in(g, 2))) {
        add_statement(g, SET_LOCAL, g->local_count++, value);
        return;
    }
    const uint32_t target = random_between(g->random, 0, count - 1);
    const Term *old = variable(g, is_state ? STATE : LOCAL, target);
    if (!one_in(g, 4))
        value = apply(g, (Kind)between(g->random, one_in(g, 4) ? TIMES : PLUS, MINUS), old, value,
                      NULL);
    add_statement(g, is_state ? SET_STATE : SET_LOCAL, target, value);
}

/* Uses every parameter and the image, as the stage requires, and a channel to choose the set. */
static void mention_inputs(Generator *g) {
    add_statement(g, SET_LOCAL, g->local_count++, any_sample(g, false));
    for (uint32_t i = 0; i < g->tree->parameter_count; i++)
        add_statement(g, SET_LOCAL, g->local_count++, variable(g, PARAMETER, i));
    if (g->tree->image_white > 0)
        add_statement(g, SET_LOCAL, g->local_count++, any_sample(g, true));
}

static const Term *output_value(Generator *g, bool uses_every_local) {
    const Term *value = statement_value(g);
    for (uint32_t i = 0; uses_every_local && i < g->local_count; i++)
        value = apply(g, BIT_XOR, value, variable(g, LOCAL, i), NULL);
    return uses_every_local ? with(g, with(g, value, MODULO, 127), PLUS, 127) : revealed(g, value);
}

void tree_generate(Tree *tree, Random *random, uint32_t operations) {
    static const int32_t reaches[] = {0, 1, 1, 2, 3, 7};
    Generator *g = &(Generator){tree, random, .reach = RANDOM_ITEM(random, reaches)};
    tree->term_count = tree->statement_count = tree->state_count = 0;
    declare(g);
    mention_inputs(g);
    const uint32_t states = one_in(g, 4) ? random_between(random, 1, STATES) : 0;
    while (g->operations < operations)
        assign(g, states);
    const bool is_long = operations > 100;
    if (tree->set == SET_P || one_in(g, 2)) {
        const Effect effect = tree->set == SET_P && one_in(g, 4) ? SET_CHANNEL : GIVE_RESULT;
        add_statement(g, effect, 0, output_value(g, is_long));
        return;
    }
    for (int64_t count = between(random, 1, 3); count > 0; count--) {
        const uint32_t channel = (uint32_t)any_channel(g);
        add_statement(g, SET_CHANNEL, channel, output_value(g, is_long && count == 1));
    }
}
