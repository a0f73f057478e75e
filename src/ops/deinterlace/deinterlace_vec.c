#include "graph/node.h"
#include "vec/bytes.h"

typedef struct Sources {
    const uint8_t *above, *below, *here;
} Sources;

/* (a + 2 b + c + 2) >> 2 is exactly the rounded mean of b and the truncated mean of a and c. */
PX_INLINE v8 mix_next(Sources *in, bool blend) {
    const v8 a = v8_next(&in->above), c = v8_next(&in->below);
    return blend ? v8_average(v8_average_down(a, c), v8_next(&in->here)) : v8_average(a, c);
}

PX_INLINE void deinterlace_as(const PxRows *rows, bool blend) {
    Sources in = {rows->in[0], rows->in[1], rows->in[blend ? 2 : 0]};
    uint8_t *out = rows->out[0];
    for (const uint8_t *end = out + rows->count; out != end;) {
        vec_prefetch(in.below);
        v8_put(&out, mix_next(&in, blend));
        v8_put(&out, mix_next(&in, blend));
    }
}

static void deinterlace_row(const PxRows *rows) {
    if (rows->node->shape[PX_DEINTERLACE_METHOD])
        deinterlace_as(rows, true);
    else
        deinterlace_as(rows, false);
}
PX_VEC_VARIANT(deinterlace, deinterlace_row, 2 * VEC_BYTES);
