#include "ops/node.h"
#include "vec/vec.h"

static void blend_row(const PxRows *rows) {
    const int32_t weight = ((const int16_t *)rows->node->table[0].data)[(size_t)2 * rows->y + 1];
    /* A weight of 256 fits no byte, so a lone row is mixed with itself. */
    const uint8_t *upper = rows->in[weight == 256], *lower = rows->in[weight != 0];
    const vblend blend = vblend_make(weight % 256 == 0 ? 128 : weight);
    uint8_t *out = rows->out[0];
    for (const uint8_t *end = out + rows->count; out != end;) {
        vec_prefetch(upper);
        vec_prefetch(lower);
        v8_put(&out, v8_blend(v8_next(&upper), v8_next(&lower), blend));
        v8_put(&out, v8_blend(v8_next(&upper), v8_next(&lower), blend));
    }
}
PX_VEC_VARIANT(blend_rows, blend_row, 2 * VEC_BYTES);
