#include "ops/node.h"
#include "vec/vec.h"

static void threshold_row(const PxRows *rows) {
    const v8 level = v8_splat(rows->node->value[0]);
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += 2 * VEC_BYTES) {
        vec_prefetch(in + x);
        v8_store(out + x, v8_above(v8_load(in + x), level));
        v8_store(out + x + VEC_BYTES, v8_above(v8_load(in + x + VEC_BYTES), level));
    }
}
PX_VEC_VARIANT(threshold, threshold_row, 2 * VEC_BYTES);
