#include "ops/box/stencil.h"
#include "vec/vec.h"

static void stencil_row(const PxRows *rows) {
    const uint8_t *in = rows->in[0], *mask = px_stencil_mask(rows), *ink = px_stencil_ink(rows);
    uint8_t *out = rows->out[0];
    const uint8_t *end = out + rows->count;
    if (px_stencil_offset(rows->node, rows->y) == 0) {
        v8_copy_pairs(out, in, rows->count);
        return;
    }
    while (out != end) {
        vec_prefetch(in);
        PX_UNROLL
        for (size_t i = 0; i < 2; i++) {
            const v8 covered = v8_next(&mask), over = v8_next(&ink);
            v8_put(&out, v8_select(covered, over, v8_next(&in)));
        }
    }
}
PX_VEC_VARIANT(stencil, stencil_row, 2 * VEC_BYTES);
