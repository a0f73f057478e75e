#include "graph/node.h"
#include "vec/vec.h"

static void threshold_row(const PxRows *rows) {
    const v8 level = v8_splat(rows->node->value[PX_THRESHOLD_LEVEL]);
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (const uint8_t *end = in + rows->count; in != end;) {
        vec_prefetch(in);
        vec_prefetch_store(out, 2 * VEC_BYTES);
        v8_put(&out, v8_above(v8_next(&in), level));
        v8_put(&out, v8_above(v8_next(&in), level));
    }
}
PX_VEC_VARIANT(threshold, threshold_row, 2 * VEC_BYTES);
