#include "ops/sobel/sobel.h"
#include "vec/vec.h"

/* |gx| + |gy| is twice the larger of |gx + gy| / 2 and |gx - gy| / 2. With the differences across
 * and down the centre and along the two diagonals, those are |across + falling + down| and
 * |across + rising - down|. */
PX_INLINE void sobel_as(const PxRows *rows, bool masks) {
    const v8 level = v8_splat(PX_MIN(rows->node->value[PX_SOBEL_HALF_LEVEL], 255));
    const uint8_t *north = rows->in[0], *north_west = north - 1, *north_east = north + 1;
    const uint8_t *west = rows->in[1] - 1, *east = rows->in[1] + 1;
    const uint8_t *south = rows->in[2], *south_west = south - 1, *south_east = south + 1;
    for (uint8_t *out = rows->out[0], *end = out + rows->count; out != end;) {
        const vw across = vw_sub_bytes(v8_next(&east), v8_next(&west));
        const vw down = vw_sub_bytes(v8_next(&south), v8_next(&north));
        const vw against_falling = vw_sub_bytes(v8_next(&north_west), v8_next(&south_east));
        const vw half_sum = vw_distance(vw_add(across, down), against_falling);
        const vw rising = vw_sub_bytes(v8_next(&north_east), v8_next(&south_west));
        const vw half_difference = vw_distance(vw_add(across, rising), down);
        const v8 half = v8_narrow(vw_max(half_sum, half_difference));
        v8_put(&out, masks ? v8_above(half, level) : v8_add_saturate(half, half));
    }
}

static void sobel_row(const PxRows *rows) {
    if (rows->node->shape[PX_SOBEL_MASKS])
        sobel_as(rows, true);
    else
        sobel_as(rows, false);
}
PX_VEC_VARIANT(sobel, sobel_row, VEC_BYTES);
