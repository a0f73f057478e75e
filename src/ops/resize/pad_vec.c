#include "ops/resize/passes.h"
#include "vec/vec.h"

static void pad_row(const PxRows *rows) {
    const int32_t *k = rows->node->value;
    const ptrdiff_t start = (ptrdiff_t)rows->x - k[PX_PAD_LEFT];
    const ptrdiff_t width = px_pad_row_is_inside(rows) ? k[PX_PAD_WIDTH] : INT32_MIN;
    const uint8_t *inside = (const uint8_t *)rows->node->table[PX_PAD_INSIDE].data + rows->x;
    const uint8_t *in = rows->in[0];
    const v8 fill = v8_splat(k[PX_PAD_FILL]);
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        const ptrdiff_t column = start + (ptrdiff_t)x;
        const bool touches = column > -(ptrdiff_t)VEC_BYTES && column < width;
        v8_store(out + x,
                 touches ? v8_select(v8_load(inside + x), v8_load(in + column), fill) : fill);
    }
}
PX_VEC_VARIANT(pad, pad_row, VEC_BYTES);
