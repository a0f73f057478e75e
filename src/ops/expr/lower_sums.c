/* Weighted sums. Filters are mostly such sums, and one step for all their terms keeps the running
 * total in the processor's registers. */
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "ops/expr/lowering.h"

enum { SIDE = 2 * PX_EXPR_MAX_OFFSET + 1, LEAST_SEPARATED = 12 /* terms */ };

static const PxExprValue *value_at(const PxLowering *lowering, uint16_t index) {
    return &lowering->program->values[index];
}

/* A sum that something else needs too is made once, and is then one term. */
static bool is_taken_apart(const PxLowering *lowering, uint16_t index) {
    const PxExprValue *value = value_at(lowering, index);
    if (!px_is_linear(lowering, value) ||
        (px_is_costly_curve(lowering, index) && px_fits_byte(value->range)) ||
        px_is_made(lowering, index, PX_AS_WORDS) || px_is_made(lowering, index, PX_AS_LONGS) ||
        lowering->lowered[index].depth == 0)
        return false;
    return lowering->lowered[index].uses == 1 ||
           (value->op == PX_EXPR_MUL && !px_is_linear(lowering, px_operand_of(lowering, value, 0)));
}

/* Lists the terms in lowering->parts, each value once, and gives their count. */
static uint32_t take_apart(PxLowering *lowering, uint16_t whole, bool must_split,
                           uint32_t *constant) {
    PxWeighted *parts = lowering->parts;
    uint32_t done = 0, count = 1;
    for (parts[0] = (PxWeighted){whole, 1}; done < count; must_split = false) {
        const PxWeighted part = parts[done];
        const PxExprValue *value = value_at(lowering, part.value);
        if (must_split || is_taken_apart(lowering, part.value)) {
            parts[done].value = value->operand[0];
            if (value->op == PX_EXPR_MUL)
                parts[done].weight *= (uint32_t)px_operand_of(lowering, value, 1)->number;
            else
                parts[count++] = (PxWeighted){
                    value->operand[1], value->op == PX_EXPR_SUB ? -part.weight : part.weight};
            continue;
        }
        uint32_t same = 0;
        while (parts[same].value != part.value)
            same++;
        if (value->op == PX_EXPR_NUMBER)
            *constant += part.weight * (uint32_t)value->number;
        else if (same < done)
            parts[same].weight += part.weight;
        if (value->op == PX_EXPR_NUMBER || same < done)
            parts[done] = parts[--count];
        else
            done++;
    }
    return count;
}

/* Bytes with large positive weights come first and those with large negative ones last, which puts
 * the small ones next to each other. */
static bool goes_before(const PxSumTerm *a, const PxSumTerm *b) {
    return a->operand.lane_bytes != b->operand.lane_bytes
               ? a->operand.lane_bytes < b->operand.lane_bytes
               : a->weight > b->weight;
}

static void add_term(PxSum *sum, PxOperand operand, int32_t weight, uint32_t flip) {
    const PxSumTerm term = {operand, weight, .flip = flip};
    uint32_t at = sum->count++;
    for (; at > 0 && goes_before(&term, &sum->terms[at - 1]); at--)
        sum->terms[at] = sum->terms[at - 1];
    sum->terms[at] = term;
    sum->positive_bytes += operand.lane_bytes == 1 && weight > 0;
    sum->bytes += operand.lane_bytes == 1;
    sum->words += operand.lane_bytes <= 2;
}

/* Two weights can be taken together if each fits a signed byte, and their products with any two
 * bytes add up within 16 signed bits. A last term pairs with a weight of 0. */
static uint32_t pair_of_bytes(const PxSum *sum, uint32_t index) {
    const int32_t first = sum->terms[index].weight;
    const int32_t second = index + 1 < sum->bytes ? sum->terms[index + 1].weight : 0;
    if (index >= sum->bytes || abs(first) > INT8_MAX || abs(second) > INT8_MAX ||
        abs(first + second) > 128)
        return 0;
    return ((uint8_t)first | (uint32_t)(uint8_t)second << 8) * 0x10001U;
}

static PxStep *add_sum_step(PxLowering *lowering, PxSum sum, uint32_t sum_bytes,
                            uint32_t lane_bytes) {
    for (uint32_t i = 0; i < sum.count; i++) {
        PxSumTerm *term = &sum.terms[i];
        const uint32_t own = (uint16_t)term->weight;
        const uint32_t next = i + 1 < sum.words ? (uint16_t)term[1].weight : 0;
        term->weights = own * 0x10001U;
        term->magnitude = (uint8_t)(term->weight < 0 ? -own : own);
        term->pair = sum_bytes == 2 ? pair_of_bytes(&sum, i) : own | next << 16;
    }
    PxStep *step =
        px_add_step(lowering, sum_bytes == 2 ? PX_STEP_SUM_16 : PX_STEP_SUM_32, lane_bytes);
    step->sum = sum;
    return step;
}

/* Weights over the neighbours in one plane. */
typedef struct Window {
    int32_t plane;
    PxRange range;              /* of its samples */
    int32_t weight[SIDE][SIDE]; /* by row, then column */
    int32_t down[SIDE], across[SIDE];
} Window;

static bool is_in_window(const PxLowering *lowering, const Window *window, PxWeighted part) {
    const PxExprValue *value = value_at(lowering, part.value);
    return value->op == PX_EXPR_SAMPLE && value->number == window->plane &&
           part.weight + INT16_MAX < UINT16_MAX;
}

static int32_t common_divisor(int32_t a, int32_t b) {
    return b == 0 ? abs(a) : common_divisor(b, a % b);
}

/* Whether each weight is its row's `down` times its column's `across`. The centre may differ, as it
 * does in a sharpening filter, and what is left of it stays in the window. */
static bool separate(Window *window) {
    int32_t top = 0, left = 0, divisor = 0;
    while (top < SIDE && window->weight[top][left] == 0) {
        top += ++left == SIDE;
        left %= SIDE;
    }
    if (top == SIDE)
        return false;
    for (int32_t y = 0; y < SIDE; y++)
        divisor = common_divisor(divisor, window->weight[y][left]);
    for (int32_t i = 0; i < SIDE; i++)
        window->down[i] = window->weight[i][left] / divisor;
    for (int32_t i = 0; i < SIDE; i++)
        window->across[i] = window->weight[top][i] / window->down[top];
    for (int32_t y = 0; y < SIDE; y++) {
        for (int32_t x = 0; x < SIDE; x++) {
            window->weight[y][x] -= window->down[y] * window->across[x];
            if (window->weight[y][x] != 0 && (y != PX_EXPR_MAX_OFFSET || x != PX_EXPR_MAX_OFFSET))
                return false;
        }
    }
    return true;
}

/* Whether summing the columns first is cheaper. The range of those sums goes to `column`. */
static bool is_worth_separating(const Window *window, uint32_t samples, PxRange *column) {
    uint32_t rows = 0, columns = 0;
    int32_t largest = abs(window->weight[PX_EXPR_MAX_OFFSET][PX_EXPR_MAX_OFFSET]);
    int32_t negative = 0, positive = 0;
    for (int32_t i = 0; i < SIDE; i++) {
        rows += window->down[i] != 0;
        columns += window->across[i] != 0;
        largest = PX_MAX(largest, abs(window->down[i]));
        *(window->down[i] < 0 ? &negative : &positive) += window->down[i];
    }
    if (largest > UINT8_MAX)
        return false;
    *column = (PxRange){negative * window->range.high, positive * window->range.high};
    return samples > rows + 2 * columns + 2;
}

/* Adds lanes of any width as a term. An unsigned word enters a 32-bit sum as a signed one that is
 * 32768 less. */
static void add_lanes(PxSum *sum, uint32_t sum_bytes, PxOperand lanes, PxRange range,
                      int32_t weight) {
    const bool flips = sum_bytes == 4 && lanes.lane_bytes == 2 && !px_fits_signed_word(range);
    sum->constant += flips ? 32768U * (uint32_t)weight : 0;
    if (weight != 0)
        add_term(sum, lanes, weight, flips ? 0x80008000U : 0);
}

static void add_sample(const PxLowering *lowering, PxSum *sum, uint32_t sum_bytes,
                       const Window *window, int32_t x, int32_t y, int32_t weight) {
    const PxOperand samples =
        px_samples_at(lowering, window->plane, x - PX_EXPR_MAX_OFFSET, y - PX_EXPR_MAX_OFFSET);
    add_lanes(sum, sum_bytes, samples, window->range, weight);
}

/* Sums a window's columns in a step of its own, and adds terms for those sums. */
static void add_separated(PxLowering *lowering, PxSum *sum, uint32_t sum_bytes,
                          const Window *window, PxRange range) {
    const uint32_t column_bytes = px_fits_word(range) ? 2 : sum_bytes;
    PxSum column = {px_graph_alloc(lowering->graph, SIDE + 1, sizeof(PxSumTerm))};
    int32_t left = 0;
    while (window->across[left] == 0)
        left++;
    for (int32_t y = 0; column.terms && y < SIDE; y++)
        add_sample(lowering, &column, column_bytes, window, left, y, window->down[y]);
    PxStep *step = add_sum_step(lowering, column, column_bytes, column_bytes);
    step->extra_pixels = PX_STEP_BLOCK;
    PxOperand sums = px_result_of(step);
    for (int32_t x = left; x < SIDE; x++, sums.number += (int32_t)column_bytes)
        add_lanes(sum, sum_bytes, sums, range, window->across[x]);
    add_sample(lowering, sum, sum_bytes, window, PX_EXPR_MAX_OFFSET, PX_EXPR_MAX_OFFSET,
               window->weight[PX_EXPR_MAX_OFFSET][PX_EXPR_MAX_OFFSET]);
}

/* Takes a plane's samples out of the parts, by zeroing their weights, if two passes are cheaper.
 * Its frame is large, so it stays out of the recursion. */
static __attribute__((noinline)) void try_two_passes(PxLowering *lowering, PxSum *sum,
                                                     uint32_t sum_bytes, int32_t plane,
                                                     PxWeighted *parts, uint32_t count) {
    Window window = {plane};
    uint32_t samples = 0;
    for (uint32_t i = 0; i < count; i++) {
        const PxExprValue *value = value_at(lowering, parts[i].value);
        if (!is_in_window(lowering, &window, parts[i]))
            continue;
        window.weight[value->dy + PX_EXPR_MAX_OFFSET][value->dx + PX_EXPR_MAX_OFFSET] =
            (int32_t)parts[i].weight;
        window.range = value->range;
        samples++;
    }
    PxRange column = {0, 0};
    if (!separate(&window) || !is_worth_separating(&window, samples, &column))
        return;
    add_separated(lowering, sum, sum_bytes, &window, column);
    for (uint32_t i = 0; i < count; i++)
        if (is_in_window(lowering, &window, parts[i]))
            parts[i].weight = 0;
}

static void add_part(PxLowering *lowering, PxSum *sum, uint32_t sum_bytes, PxWeighted part) {
    const PxRange range = value_at(lowering, part.value)->range;
    const int32_t weight = sum_bytes == 2 ? (int16_t)part.weight : (int32_t)part.weight;
    const int32_t most = sum_bytes == 2 ? UINT8_MAX : INT16_MAX;
    const bool is_small = weight >= -most && weight <= most;
    const uint32_t own_bytes = lowering->lane_bytes[part.value];
    if (weight == 0)
        return;
    if (is_small && own_bytes == 1 && px_fits_byte(range))
        add_term(sum, px_lower_value(lowering, part.value, PX_AS_BYTES), weight, 0);
    else if (sum_bytes == 2 || (is_small && own_bytes <= 2 && px_fits_word(range)))
        add_lanes(sum, sum_bytes, px_lower_value(lowering, part.value, PX_AS_WORDS), range, weight);
    else
        add_term(sum, px_lower_value(lowering, part.value, PX_AS_LONGS), weight, 0);
}

PxStep *px_lower_sum(PxLowering *lowering, uint16_t value, bool is_own, int32_t shift,
                     uint32_t sum_bytes, uint32_t lane_bytes) {
    PxSum sum = {.is_unsigned = !px_fits_signed_word(value_at(lowering, value)->range)};
    const uint32_t count = take_apart(lowering, value, is_own, &sum.constant);
    /* Lowering a part takes other sums apart. */
    PxWeighted *parts = px_graph_alloc(lowering->graph, count + 1, sizeof *parts);
    sum.terms = px_graph_alloc(lowering->graph, count + 1, sizeof *sum.terms);
    if (!parts || !sum.terms)
        return &lowering->spare;
    memcpy(parts, lowering->parts, count * sizeof *parts);
    for (int32_t plane = 0; count >= LEAST_SEPARATED && plane <= PX_EXPR_IMAGE; plane++)
        try_two_passes(lowering, &sum, sum_bytes, plane, parts, count);
    for (uint32_t i = 0; i < count; i++)
        add_part(lowering, &sum, sum_bytes, parts[i]);
    PxStep *step = add_sum_step(lowering, sum, sum_bytes, lane_bytes);
    step->shift = PX_MIN(shift, 8 * (int32_t)sum_bytes - 1);
    return step;
}
