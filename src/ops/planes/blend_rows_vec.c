#include "graph/node.h"
#include "vec/vec.h"

#if defined(__arm__)
void px_blend_rows_armv7(uint8_t *out, const uint8_t *upper, const uint8_t *lower, size_t count,
                         int32_t weight);
#define blend_bytes px_blend_rows_armv7
#else
static void blend_bytes(uint8_t *out, const uint8_t *upper, const uint8_t *lower, size_t count,
                        int32_t weight) {
    if (weight == 128) {
        for (size_t x = 0; x < count; x += VEC_BYTES)
            v8_store(out + x, v8_average(v8_load(upper + x), v8_load(lower + x)));
        return;
    }
    const vblend blend = vblend_make(weight);
    for (const uint8_t *end = out + count; out != end;) {
        v8_put(&out, v8_blend(v8_next(&upper), v8_next(&lower), blend));
        v8_put(&out, v8_blend(v8_next(&upper), v8_next(&lower), blend));
    }
}
#endif

static void blend_row(const PxRows *rows) {
    const int32_t weight =
        ((const int16_t *)rows->node->table[PX_BLEND_WEIGHTS].data)[(size_t)2 * rows->y + 1];
    /* The heavier row goes first. One that has all the weight is mixed with itself instead. */
    const size_t heavier = weight > 128;
    const int32_t lesser = heavier ? 256 - weight : weight;
    blend_bytes(rows->out[0], rows->in[heavier], rows->in[heavier ^ (lesser != 0)], rows->count,
                lesser == 0 ? 128 : lesser);
}
PX_VEC_VARIANT(blend_rows, blend_row, 2 * VEC_BYTES);
