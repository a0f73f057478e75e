#include "graph/node.h"
#include "vec/ahead.h"

#if defined(__arm__)
void px_blend_rows_armv7(uint8_t *out, const uint8_t *upper, const uint8_t *lower, size_t count,
                         int32_t weight);

PX_INLINE void blend_bytes(const PxRows *rows, const uint8_t *upper, const uint8_t *lower,
                           int32_t weight) {
    px_blend_rows_armv7(rows->out[0], upper, lower, rows->count, weight);
}
#else
PX_INLINE void blend_as(const PxRows *rows, const uint8_t *upper, const uint8_t *lower,
                        int32_t weight) {
    const vblend blend = vblend_make(weight);
    PxAhead ahead = px_rows_ahead(rows);
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += 2 * VEC_BYTES) {
        px_fetch_ahead(&ahead, x);
        px_fetch_ahead(&ahead, x);
        const v8 a = v8_next(&upper), b = v8_next(&lower);
        const v8 c = v8_next(&upper), d = v8_next(&lower);
        v8_put(&out, weight == 128 ? v8_average(a, b) : v8_blend(a, b, blend));
        v8_put(&out, weight == 128 ? v8_average(c, d) : v8_blend(c, d, blend));
    }
}

PX_INLINE void blend_bytes(const PxRows *rows, const uint8_t *upper, const uint8_t *lower,
                           int32_t weight) {
    if (weight == 128)
        blend_as(rows, upper, lower, 128);
    else
        blend_as(rows, upper, lower, weight);
}
#endif

static void blend_row(const PxRows *rows) {
    const int32_t weight =
        ((const int16_t *)rows->node->table[PX_BLEND_WEIGHTS].data)[(size_t)2 * rows->y + 1];
    /* The heavier row goes first. One that has all the weight is mixed with itself instead. */
    const size_t heavier = weight > 128;
    const int32_t lesser = heavier ? 256 - weight : weight;
    blend_bytes(rows, rows->in[heavier], rows->in[heavier ^ (lesser != 0)],
                lesser == 0 ? 128 : lesser);
}
PX_VEC_VARIANT(blend_rows, blend_row, 2 * VEC_BYTES);
