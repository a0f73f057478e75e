/* |gx| + |gy| is twice the larger distance between diagonal neighbours among the window's four 2x2
 * sums. Even and odd pixels stay apart, so that one multiply-add both widens and sums a pair. */
#include "ops/node.h"
#include "vec/vec.h"

/* Of each even pixel: the sums that start one to its left, on it, and one to its right. */
typedef struct Sums {
    v8 at[3];
} Sums;

PX_INLINE Sums pair_sums(const uint8_t *row) {
    const v8 ones = v8_splat(1);
    return (Sums){{X86(maddubs_epi16)(v8_load(row - 1), ones),
                   X86(maddubs_epi16)(v8_load(row), ones),
                   X86(maddubs_epi16)(v8_load(row + 1), ones)}};
}

PX_INLINE Sums add_rows(Sums a, Sums b) {
    return (Sums){{X86(add_epi16)(a.at[0], b.at[0]), X86(add_epi16)(a.at[1], b.at[1]),
                   X86(add_epi16)(a.at[2], b.at[2])}};
}

PX_INLINE vw to_left(Sums sums) {
    return (vw){sums.at[0], sums.at[1]};
}
PX_INLINE vw to_right(Sums sums) {
    return (vw){sums.at[1], sums.at[2]};
}

static void sobel_row(const PxRows *rows) {
    const uint8_t *above = rows->in[0], *here = rows->in[1], *below = rows->in[2];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        const Sums middle = pair_sums(here + x);
        const Sums upper = add_rows(pair_sums(above + x), middle),
                   lower = add_rows(middle, pair_sums(below + x));
        const v8 half = x86_rejoin(v8_narrow(vw_max(vw_distance(to_left(upper), to_right(lower)),
                                                    vw_distance(to_right(upper), to_left(lower)))));
        v8_store(out + x, v8_add_saturate(half, half));
    }
}
PX_VEC_VARIANT(sobel, sobel_row, VEC_BYTES);
