#include "ops/node.h"
#include "vec/vec.h"

/* |gx| + |gy| is the larger of |gx + gy| and |gx - gy|, and both of those are even. */
static void sobel_row(const PxRows *rows) {
    const uint8_t *above = rows->in[0], *here = rows->in[1], *below = rows->in[2];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        const vw across = vw_sub_bytes(v8_load(here + x + 1), v8_load(here + x - 1));
        const vw down = vw_sub_bytes(v8_load(below + x), v8_load(above + x));
        const vw falling = vw_sub_bytes(v8_load(below + x + 1), v8_load(above + x - 1));
        const vw half_sum = vw_abs(vw_add(vw_add(across, down), falling));
        const vw rising = vw_sub_bytes(v8_load(above + x + 1), v8_load(below + x - 1));
        const vw half_difference = vw_abs(vw_add(vw_sub(across, down), rising));
        const v8 half = v8_narrow(vw_max(half_sum, half_difference));
        v8_store(out + x, v8_add_saturate(half, half));
    }
}
PX_VEC_VARIANT(sobel, sobel_row, VEC_BYTES);
