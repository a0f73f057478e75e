#include "graph/node.h"
#include "vec/vec.h"

#if defined(__arm__)
void px_blend_rows_armv7(uint8_t *out, const uint8_t *upper, const uint8_t *lower, size_t count,
                         int32_t weight);
#define blend_bytes px_blend_rows_armv7
#else
static void blend_bytes(uint8_t *out, const uint8_t *upper, const uint8_t *lower, size_t count,
                        int32_t weight) {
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
    /* A weight of 256 does not fit a byte. A row that has it is mixed with itself instead. */
    blend_bytes(rows->out[0], rows->in[weight == 256], rows->in[weight != 0], rows->count,
                weight % 256 == 0 ? 128 : weight);
}
PX_VEC_VARIANT(blend_rows, blend_row, 2 * VEC_BYTES);
