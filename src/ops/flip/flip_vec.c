#include "graph/node.h"
#include "vec/vec.h"

static void mirror_row(const PxRows *rows) {
    const uint8_t *last = rows->in[0] + rows->node->width - rows->x - VEC_BYTES;
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES)
        v8_store(out + x, v8_reverse(v8_load(last - x)));
}
PX_VEC_VARIANT(mirror, mirror_row, VEC_BYTES);
