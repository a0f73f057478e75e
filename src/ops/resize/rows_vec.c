#include "ops/resize/passes.h"
#include "vec/ahead.h"

/* Up to this many taps, the rows and weights stay in registers. */
enum { HELD_TAPS = 6 };

PX_INLINE void resize_as(const PxRows *rows, size_t taps) {
    const int32_t shift = rows->node->value[PX_RESIZE_SHIFT];
    const int16_t *weights =
        (const int16_t *)rows->node->table[PX_RESIZE_WEIGHTS].data + rows->y * taps;
    const size_t held = PX_MIN(taps, (size_t)HELD_TAPS);
    const uint8_t *in[HELD_TAPS] = {NULL};
    vweights pairs[HELD_TAPS / 2] = {vweights_load(weights)};
    PX_UNROLL_TAPS
    for (size_t tap = 0; tap < held; tap += 2) {
        in[tap] = rows->in[tap];
        in[tap + 1] = rows->in[tap + 1];
        pairs[tap / 2] = vweights_load(weights + tap);
    }
    const uint8_t *const *all = rows->in;
    PxAhead ahead = px_rows_ahead(rows);
    /* A call with many taps may add more than two rows. */
    const uint8_t *below = all[taps - 1] + (all[1] - all[0]);
    PxAhead nearest = {below, below};
    uint8_t *out = rows->out[0];
    const vacc rounding = vacc_splat(1 << (shift - 1));
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        vacc sum = rounding;
        px_fetch_ahead(&ahead, x);
        if (taps > 4)
            px_fetch_ahead(&nearest, x);
#if defined(__arm__)
        vec_prefetch(in[held - 2]);
        vec_prefetch(in[held - 1]);
#endif
        PX_UNROLL_TAPS
        for (size_t tap = 0; tap < held; tap += 2)
            sum = vacc_add_dot_bytes(sum, v8_next(&in[tap]), v8_next(&in[tap + 1]), pairs[tap / 2]);
        for (size_t tap = held; tap < taps; tap += 2)
            sum = vacc_add_dot_bytes(sum, v8_load(all[tap] + x), v8_load(all[tap + 1] + x),
                                     vweights_load(weights + tap));
        v8_put(&out, v8_narrow(vw_narrow_sums(sum, shift)));
    }
}

#if defined(__arm__)

enum { MOST_OTHERS = 7 };

void px_resize_rows_armv7(uint8_t *out, const uint8_t *const *in, size_t count,
                          const int16_t *weights, size_t others, int32_t more_shift);

/* The heaviest row is taken as it is, and the others add shares of their differences from it. That
 * saves its multiplication, and none of them has over half the weight, so 16 bits of fraction fit.
 * Rows without weight are left out. */
static void weigh_differences(const PxRows *rows, size_t taps) {
    const int32_t shift = rows->node->value[PX_RESIZE_SHIFT];
    const int16_t *given =
        (const int16_t *)rows->node->table[PX_RESIZE_WEIGHTS].data + rows->y * taps;
    size_t heaviest = 0, others = 0;
    for (size_t tap = 1; tap < taps; tap++)
        heaviest = given[tap] > given[heaviest] ? tap : heaviest;
    const uint8_t *in[1 + MOST_OTHERS] = {rows->in[heaviest], rows->in[heaviest]};
    int16_t weights[1 + MOST_OTHERS] = {0};
    for (size_t tap = 0; tap < taps; tap++) {
        if (tap == heaviest || given[tap] == 0)
            continue;
        weights[others++] = (int16_t) - (given[tap] << PX_MAX(16 - shift, 0));
        in[others] = rows->in[tap];
    }
    px_resize_rows_armv7(rows->out[0], in, rows->count, weights, others, PX_MAX(shift - 16, 0));
}

static void resize_row(const PxRows *rows) {
    const size_t taps = (size_t)rows->node->shape[PX_RESIZE_TAPS];
    if (taps > 1 + MOST_OTHERS)
        resize_as(rows, taps);
    else
        weigh_differences(rows, taps);
}
PX_VEC_VARIANT(resize_rows, resize_row, 2 * VEC_BYTES);

#else

static void resize_row(const PxRows *rows) {
    const size_t taps = (size_t)rows->node->shape[PX_RESIZE_TAPS];
    if (taps > HELD_TAPS)
        resize_as(rows, taps);
    else if (taps == 6)
        resize_as(rows, 6);
    else if (taps == 4)
        resize_as(rows, 4);
    else
        resize_as(rows, 2);
}
PX_VEC_VARIANT(resize_rows, resize_row, VEC_BYTES);

#endif
