#include "ops/node.h"
#include "vec/bytes.h"

/* (a + 2 b + c + 2) >> 2 is exactly the rounded mean of b and the truncated mean of a and c. */
PX_INLINE void deinterlace_as(const PxRows *rows, bool blend) {
    const uint8_t *above = rows->in[0], *below = rows->in[1], *here = rows->in[blend ? 2 : 0];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += 2 * VEC_BYTES) {
        vec_prefetch(below + x);
        PX_UNROLL
        for (size_t half = 0; half < 2; half++) {
            const size_t at = x + half * VEC_BYTES;
            const v8 a = v8_load(above + at), c = v8_load(below + at);
            v8_store(out + at, blend ? v8_average(v8_average_down(a, c), v8_load(here + at))
                                     : v8_average(a, c));
        }
    }
}

static void deinterlace_row(const PxRows *rows) {
    if (rows->node->shape[0])
        deinterlace_as(rows, true);
    else
        deinterlace_as(rows, false);
}
PX_VEC_VARIANT(deinterlace, deinterlace_row, 2 * VEC_BYTES);
