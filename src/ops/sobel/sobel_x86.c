/* |gx| + |gy| is twice the larger distance between diagonal neighbours among the window's four 2x2
 * sums. Even and odd pixels stay apart, so that one multiply-add both widens and sums a pair. */
#include "ops/sobel/sobel.h"
#include "vec/vec.h"

/* The 2x2 sums above and below a pixel's centre line that start in one column. */
typedef struct Sums {
    v8 upper, lower;
} Sums;

PX_INLINE v8 pair_sums(const uint8_t *row) {
    return X86(maddubs_epi16)(v8_load(row), v8_splat(1));
}

PX_INLINE Sums sums_at(const uint8_t *const in[3], ptrdiff_t x) {
    const v8 middle = pair_sums(in[1] + x);
    return (Sums){x86_add(pair_sums(in[0] + x), middle), x86_add(middle, pair_sums(in[2] + x))};
}

/* Whether either lies outside -level..level, which is below 127. Clamped to a byte and moved so
 * that this range starts at -128, whatever lies below it wraps to the top. */
PX_INLINE v8 either_past(vw a, vw b, int32_t level) {
    const v8 move = v8_splat(128 - level);
    return X86(cmpgt_epi8)(X86(max_epi8)(v8_sub(X86(packs_epi16)(a.lo, a.hi), move),
                                         v8_sub(X86(packs_epi16)(b.lo, b.hi), move)),
                           v8_splat(2 * level - 128));
}

typedef enum Result { STRENGTH, LOW_MASK, HIGH_MASK } Result;

PX_INLINE void sobel_as(const PxRows *rows, Result result) {
    const uint8_t *const in[3] = {rows->in[0], rows->in[1], rows->in[2]};
    const ptrdiff_t step = VEC_BYTES, count = (ptrdiff_t)rows->count;
    const int32_t level = rows->node->value[PX_SOBEL_HALF_LEVEL];
    uint8_t *out = rows->out[0];
    Sums left = sums_at(in, -1);
    for (ptrdiff_t x = 0; x < count; x += step) {
        const Sums next = sums_at(in, x + step - 1), middle = sums_at(in, x);
        const Sums right = {X86_WORDS_FROM(left.upper, next.upper, 1),
                            X86_WORDS_FROM(left.lower, next.lower, 1)};
        const vw falling = vw_sub((vw){left.upper, middle.upper}, (vw){middle.lower, right.lower});
        const vw rising = vw_sub((vw){middle.upper, right.upper}, (vw){left.lower, middle.lower});
        if (result == LOW_MASK) {
            v8_store(out + x, x86_rejoin(either_past(falling, rising, level)));
        } else {
            const v8 half = x86_rejoin(v8_narrow(vw_max(vw_abs(falling), vw_abs(rising))));
            v8_store(out + x, result == STRENGTH ? v8_add_saturate(half, half)
                                                 : v8_above(half, v8_splat(PX_MIN(level, 255))));
        }
        left = next;
    }
}

static void sobel_row(const PxRows *rows) {
    if (!rows->node->shape[PX_SOBEL_MASKS])
        sobel_as(rows, STRENGTH);
    else if (rows->node->value[PX_SOBEL_HALF_LEVEL] < INT8_MAX)
        sobel_as(rows, LOW_MASK);
    else
        sobel_as(rows, HIGH_MASK);
}
PX_VEC_VARIANT(sobel, sobel_row, VEC_BYTES);
