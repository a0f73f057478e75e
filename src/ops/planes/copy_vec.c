#include "graph/node.h"
#include "vec/vec.h"

static void copy_row(const PxRows *rows) {
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (const uint8_t *end = in + rows->count; in != end;) {
        vec_prefetch(in);
        v8_put(&out, v8_next(&in));
        v8_put(&out, v8_next(&in));
    }
}
PX_VEC_VARIANT(copy, copy_row, 2 * VEC_BYTES);

static void fill_row(const PxRows *rows) {
    const v8 value = v8_splat(rows->node->value[PX_FILL_LEVEL]);
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES)
        v8_store(out + x, value);
}
PX_VEC_VARIANT(fill, fill_row, VEC_BYTES);
