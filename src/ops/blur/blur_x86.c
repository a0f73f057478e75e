/* 1 2 1 and 1 4 6 4 1 are 1 1 and 1 3 3 1 over the sums of neighbouring columns. With even and odd
 * pixels apart, the multiply-add that weights a row makes those sums too. */
#include "ops/blur/blur_vec.h"

/* For each even pixel: the pair of columns at its window's left edge, and the pair one further.
 * Each is at most 32768, and all of a window's weights come to 256. */
typedef struct Pairs {
    v8 first, second;
} Pairs;

PX_INLINE v8 weighted_pairs(const uint8_t *from, int32_t weight) {
    return X86(maddubs_epi16)(v8_load(from), v8_splat(weight));
}

PX_INLINE v8 column_pairs(const uint8_t *const in[5], ptrdiff_t x, ptrdiff_t radius) {
    const int32_t edge = radius == 1 ? 16 : 1, centre = radius == 1 ? 32 : 6;
    v8 sum = x86_add(weighted_pairs(in[0] + x, edge), weighted_pairs(in[2 * radius] + x, edge));
    if (radius == 2)
        sum = x86_add(sum, x86_add(weighted_pairs(in[1] + x, 4), weighted_pairs(in[3] + x, 4)));
    return x86_add(sum, weighted_pairs(in[radius] + x, centre));
}

/* `first` also carries the 128 that rounds: its weights come to 1 or to 4 for either pixel. */
PX_INLINE Pairs pairs_at(const uint8_t *const in[5], ptrdiff_t x, ptrdiff_t radius) {
    return (Pairs){x86_add(column_pairs(in, x - radius, radius), x86_words(radius == 1 ? 128 : 32)),
                   column_pairs(in, x - radius + 1, radius)};
}

PX_INLINE v8 one_three_three_one(v8 a, v8 b, v8 c, v8 d, v8 three) {
    return x86_add(x86_add(a, d), X86(mullo_epi16)(x86_add(b, c), three));
}

PX_INLINE v8 pixels_of(Pairs pairs, Pairs next, ptrdiff_t radius, v8 three) {
    const v8 a = pairs.first, b = pairs.second, c = X86_WORDS_FROM(a, next.first, 1);
    if (radius == 1)
        return x86_high_bytes(x86_add(a, b), x86_add(b, c));
    const v8 d = X86_WORDS_FROM(b, next.second, 1), e = X86_WORDS_FROM(a, next.first, 2);
    return x86_high_bytes(one_three_three_one(a, b, c, d, three),
                          one_three_three_one(b, c, d, e, three));
}

/* The pairs are made a step before they are needed, so that no shuffle waits for a product. */
PX_INLINE void blur_small(const PxRows *rows, ptrdiff_t radius) {
    const uint8_t *const in[5] = {rows->in[0], rows->in[1], rows->in[2], rows->in[2 * radius - 1],
                                  rows->in[2 * radius]};
    /* As a constant, GCC would multiply by it with a shift and an addition. */
    const v8 three = x86_words(rows->node->value[PX_BLUR_CENTRE_WEIGHT] / 2);
    const ptrdiff_t step = VEC_BYTES, count = (ptrdiff_t)rows->count;
    uint8_t *out = rows->out[0];
    Pairs pairs = pairs_at(in, 0, radius), next = pairs_at(in, step, radius);
    for (ptrdiff_t x = 0; x < count; x += step) {
        const Pairs later = pairs_at(in, x + 2 * step, radius);
        v8_store(out + x, pixels_of(pairs, next, radius, three));
        pairs = next;
        next = later;
    }
}

static void blur7(const PxRows *rows) {
    Gaussian gaussian;
    gaussian_start(&gaussian, rows, 3);
    for (uint8_t *out = rows->out[0], *end = out + rows->count; out != end;) {
        vw first;
        const vwindow window = gaussian_slide(&gaussian, 3, &first);
        v8_put(&out, gaussian7(first, window));
    }
}

static void blur_row(const PxRows *rows) {
    if (rows->node->shape[PX_BLUR_RADIUS] == 1)
        blur_small(rows, 1);
    else if (rows->node->shape[PX_BLUR_RADIUS] == 2)
        blur_small(rows, 2);
    else
        blur7(rows);
}
PX_VEC_VARIANT(blur, blur_row, VEC_BYTES);
