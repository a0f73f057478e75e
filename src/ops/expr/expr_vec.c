/* The interpreter, and the loops of its simple steps. */
#include "ops/expr/compiled.h"
#include "ops/expr/loops_vec.h"
#include "vec/division.h"

#define LOOP(name) VEC_NAME(px_loop_##name)

PX_INLINE v8 take(const uint8_t **from, size_t stride) {
    const v8 loaded = v8_load(*from);
    *from += stride;
    return loaded;
}

/* `vectors` of each operand are loaded before any is used, since a Cortex-A9 waits for each load.
 */
#define DEFINE_LOOP(name, operands, vectors, out_per_in, work)                               \
    static void LOOP(name)(const PxLoop *loop) {                                             \
        const uint8_t *in[] = {loop->in[0], loop->in[1], loop->in[2], loop->in[3]};          \
        const size_t stride[] = {loop->stride[0], loop->stride[1], loop->stride[2],          \
                                 loop->stride[3]};                                           \
        const int32_t shift = loop->step->shift;                                             \
        uint8_t *out = loop->out, *end = out + loop->count * loop->step->lane_bytes;         \
        (void)shift;                                                                         \
        do {                                                                                 \
            v8 loaded[PX_STEP_OPERANDS][BLOCK_VECTORS];                                      \
            PX_UNROLL for (size_t k = 0; k < (operands); k++) {                              \
                if (k < 2)                                                                   \
                    prefetch_half_block(in[k]);                                              \
                if (k < 2 && (vectors) > 2)                                                  \
                    prefetch_half_block(in[k] + PX_STEP_BLOCK / 2);                          \
                PX_UNROLL for (size_t i = 0; i < (vectors); i++) loaded[k][i] =              \
                    take(&in[k], stride[k]);                                                 \
            }                                                                                \
            PX_UNROLL for (size_t i = 0; i < (vectors); i++) {                               \
                const v8 a = loaded[0][i], b = loaded[(operands) > 1][i];                    \
                const v8 c = loaded[(operands) > 2 ? 2 : 0][i], d = loaded[(operands)-1][i]; \
                v8 made[2];                                                                  \
                (void)b, (void)c, (void)d;                                                   \
                work;                                                                        \
                PX_UNROLL for (size_t k = 0; k < (out_per_in); k++) v8_put(&out, made[k]);   \
            }                                                                                \
        } while (out != end);                                                                \
    }
#define LANEWISE(name, operands, result) \
    DEFINE_LOOP(name, operands, BLOCK_VECTORS, 1, made[0] = (result))
/* For work that needs many registers. */
#define LONG_LANEWISE(name, operands, result) DEFINE_LOOP(name, operands, 2, 1, made[0] = (result))
#define WIDENING(name, operands, work) DEFINE_LOOP(name, operands, 2, 2, work)

PX_INLINE v8 scale_signed(v8 a, v8 multiplier, int32_t shift) {
    return v16_negate_where(v16_sar(a, 15), v16_shr(v16_mul_high(v16_abs(a), multiplier), shift));
}

LANEWISE(COPY, 1, a)
LANEWISE(AND, 2, v8_and(a, b))
LANEWISE(OR, 2, v8_or(a, b))
LANEWISE(XOR, 2, v8_xor(a, b))
LANEWISE(CLEAR, 2, v8_clear(a, b))
LANEWISE(SELECT, 3, v8_select(a, b, c))
LANEWISE(ADD_8, 2, v8_add_saturate(a, b))
LANEWISE(SUB_8, 2, v8_sub_saturate(a, b))
LANEWISE(DISTANCE_8, 2, v8_distance(a, b))
LANEWISE(MIN_8, 2, v8_min(a, b))
LANEWISE(MAX_8, 2, v8_max(a, b))
LANEWISE(ABOVE_8, 2, v8_above(a, b))
LANEWISE(EQUAL_8, 2, v8_equal(a, b))
LANEWISE(SHR_8, 1, v8_shr(a, shift))
LANEWISE(AND_ABOVE_8, 3, v8_and(v8_above(a, b), c))
LONG_LANEWISE(SELECT_ABOVE_8, 4, v8_select(v8_above(a, b), c, d))
LANEWISE(SUB_16, 2, v16_sub(a, b))
LANEWISE(MUL_16, 2, v16_mul(a, b))
LANEWISE(ABS_S16, 1, v16_abs(a))
LANEWISE(DISTANCE_U16, 2, v8_or(v16_sub_saturate_unsigned(a, b), v16_sub_saturate_unsigned(b, a)))
LANEWISE(EQUAL_16, 2, v16_equal(a, b))
LANEWISE(MIN_U16, 2, v16_min_unsigned(a, b))
LANEWISE(MIN_S16, 2, v16_min(a, b))
LANEWISE(MAX_U16, 2, v16_max_unsigned(a, b))
LANEWISE(MAX_S16, 2, v16_max(a, b))
LANEWISE(ABOVE_U16, 2, v16_above_unsigned(a, b))
LANEWISE(ABOVE_S16, 2, v16_above(a, b))
LONG_LANEWISE(DIV_U16, 2, v16_quotient(a, b, false))
LONG_LANEWISE(DIV_S16, 2, v16_quotient(a, b, true))
LONG_LANEWISE(SCALE_U16, 2, v16_shr(v16_mul_high(a, b), shift))
LONG_LANEWISE(SCALE_S16, 2, scale_signed(a, b, shift))
LANEWISE(SUB_32, 2, v32_sub(a, b))
LANEWISE(MUL_32, 2, v32_mul(a, b))
LANEWISE(ABS_32, 1, v32_abs(a))
LANEWISE(MIN_32, 2, v32_min(a, b))
LANEWISE(MAX_32, 2, v32_max(a, b))
LANEWISE(ABOVE_32, 2, v32_above(a, b))
LANEWISE(EQUAL_32, 2, v32_equal(a, b))
LONG_LANEWISE(SHL_32, 2, v32_shl_each(a, b))
LONG_LANEWISE(SHR_32, 2, v32_sar_each(a, b))
LONG_LANEWISE(SMALL_DIV_32, 2, v32_small_quotient(a, b, false))
LONG_LANEWISE(DIV_32, 2, v32_quotient(a, b))
LONG_LANEWISE(SQRT_32, 1, v32_sqrt(a))
WIDENING(WIDEN_U8, 1, v8_widen(a, false, made))
WIDENING(WIDEN_S8, 1, v8_widen(a, true, made))
WIDENING(WIDEN_U16, 1, v16_widen(a, false, made))
WIDENING(WIDEN_S16, 1, v16_widen(a, true, made))
WIDENING(WIDE_MUL_8, 2, v8_mul_wide(a, b, made))
WIDENING(WIDE_MUL_U16, 2, v16_mul_wide(a, b, false, made))
WIDENING(WIDE_MUL_S16, 2, v16_mul_wide(a, b, true, made))

#define NARROWING(name, narrow, to_signed)                                           \
    static void LOOP(name)(const PxLoop *loop) {                                     \
        const uint8_t *in = loop->in[0];                                             \
        const size_t stride = loop->stride[0];                                       \
        uint8_t *out = loop->out, *end = out + loop->count * loop->step->lane_bytes; \
        do {                                                                         \
            const v8 a = take(&in, stride), b = take(&in, stride);                   \
            const v8 c = take(&in, stride), d = take(&in, stride);                   \
            v8_put(&out, narrow(a, b, to_signed));                                   \
            v8_put(&out, narrow(c, d, to_signed));                                   \
        } while (out != end);                                                        \
    }
NARROWING(NARROW_TO_U8, v16_narrow, false)
NARROWING(NARROW_TO_S8, v16_narrow, true)
NARROWING(NARROW_TO_U16, v32_narrow, false)
NARROWING(NARROW_TO_S16, v32_narrow, true)

static void count_up(const PxLoop *loop, v8 lanes, v8 increment) {
    for (uint8_t *out = loop->out, *end = out + 2 * loop->count; out != end;) {
        v8_put(&out, lanes);
        lanes = v16_add(lanes, increment);
    }
}

static void LOOP(COLUMN)(const PxLoop *loop) {
    static const uint16_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    count_up(loop, v16_add(v8_load((const uint8_t *)lanes), v16_splat(loop->x)),
             v16_splat(VEC_BYTES / 2));
}

static void LOOP(ROW)(const PxLoop *loop) {
    count_up(loop, v16_splat(loop->y), v16_splat(0));
}

PX_INLINE const uint8_t *locate(const PxRows *rows, const PxOperand *operand, size_t x) {
    return operand->kind == PX_FROM_STEP
               ? (const uint8_t *)rows->scratch + operand->step->offset + operand->number
               : rows->in[operand->row] + x * operand->lane_bytes + operand->number;
}

static void run_chunk(const PxRows *rows, const PxSteps *steps, size_t x, size_t count) {
#define ADDRESS(name) LOOP(name),
    static void (*const loops[PX_STEP_KINDS])(const PxLoop *) = {PX_EACH_LANEWISE_STEP(ADDRESS)
                                                                     PX_EACH_OTHER_STEP(ADDRESS)};
    uint8_t *scratch = rows->scratch;
    v8 numbers[PX_STEP_OPERANDS];
    PxLoop loop = {.terms = (const uint8_t **)(void *)(scratch + steps->pointers_at),
                   .x = (uint32_t)(rows->x + x),
                   .y = rows->y};
    for (const PxStep *step = steps->first; step; step = step->next) {
        for (size_t i = 0; i < PX_STEP_OPERANDS && step->operand[i].kind != PX_NO_OPERAND; i++) {
            const bool is_number = step->operand[i].kind == PX_FROM_NUMBER;
            if (is_number)
                numbers[i] = v32_splat((uint32_t)step->operand[i].number);
            loop.in[i] =
                is_number ? (const uint8_t *)&numbers[i] : locate(rows, &step->operand[i], x);
            loop.stride[i] = is_number ? 0 : VEC_BYTES;
        }
        for (size_t i = 0; i < step->sum.count; i++)
            loop.terms[i] = locate(rows, &step->sum.terms[i].operand, x);
        loop.step = step;
        loop.out = step->output < 0 ? scratch + step->offset
                                    : rows->out[step->output] + x * step->lane_bytes;
        loop.count = count + step->extra_pixels;
        loops[step->kind](&loop);
    }
}

static void expr_row(const PxRows *rows) {
    const PxCompiled *compiled = rows->node->context;
    const PxSteps *steps = &compiled->steps[rows->node->value[PX_EXPR_FIRST_FRAME_VALUE]];
    for (size_t x = 0, count; x < rows->count; x += count) {
        count = PX_MIN(rows->count - x, steps->chunk);
        run_chunk(rows, steps, x, count);
    }
}
PX_VEC_VARIANT(expr, expr_row, PX_STEP_BLOCK);
