#include <string.h>

#include "graph/node.h"
#include "vec/vec.h"

/* On x86 the C library uses string instructions for long runs. They fill whole cache lines without
 * reading them first. */
PX_INLINE bool is_long(const PxRows *rows) {
    return VEC_BACKEND != PXL_BACKEND_NEON && rows->count >= 16384;
}

static void copy_row(const PxRows *rows) {
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    if (is_long(rows)) {
        memcpy(out, in, rows->count);
        return;
    }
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
    if (is_long(rows)) {
        memset(out, rows->node->value[PX_FILL_LEVEL], rows->count);
        return;
    }
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES)
        v8_store(out + x, value);
}
PX_VEC_VARIANT(fill, fill_row, VEC_BYTES);
