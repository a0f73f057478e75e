/* A table look-up covers two rows of a window. So the rows above the positions are taken in pairs,
 * and so are those below them. */
#define PX_WARP_WINDOW_ROWS(needed) ((needed) | 1)
#include "ops/warp/warp_vec.h"

/* `top` and `bottom` hold the eight left samples, and then the right ones. */
PX_INLINE void blend(v8 top, v8 bottom, Lanes x, Lanes y, int32_t weight_mask, uint8_t *out) {
    const uint8x8_t right = vand_u8(vshrn_n_u16(x, 6), vdup_n_u8((uint8_t)weight_mask));
    const uint8x8_t left = vsub_u8(vdup_n_u8(64), right);
    const Lanes down = y << 3 & (uint16_t)(weight_mask << 9);
    const Lanes upper = vmlal_u8(vmull_u8(vget_low_u8(top), left), vget_high_u8(top), right);
    const Lanes lower = vmlal_u8(vmull_u8(vget_low_u8(bottom), left), vget_high_u8(bottom), right);
    const Lanes rise = UNSIGNED(vqrdmulhq_s16(SIGNED(lower - upper), SIGNED(down)));
    vst1_u8(out, vrshrn_n_u16(upper + rise, 6));
}

PX_INLINE void px_warp_blend(Lanes top, Lanes bottom, Lanes x, Lanes y, int32_t weight_mask,
                             uint8_t *out) {
    blend(vcombine_u8(vmovn_u16(top), vshrn_n_u16(top, 8)),
          vcombine_u8(vmovn_u16(bottom), vshrn_n_u16(bottom, 8)), x, y, weight_mask, out);
}

/* All that the loop over a cell's rows starts from, in the order in which armv7 loads it. */
typedef struct Loop {
    Lanes offset_x, offset_y; /* from the corner */
    Lanes step_x, step_y;
    uint8_t *const *out;
    size_t x;
    Corner corner;
    int16_t bend_x, bend_y;
    const uint8_t *pixels;
    ptrdiff_t stride;
    int32_t weight_mask, rows;
    int32_t more_pairs; /* of rows in a window, after its first three */
} Loop;

#if defined(__arm__)
void px_warp_runs_armv7(const Loop *loop);
#else
PX_INLINE void run_loop(const Runs runs, Loop loop) {
    for (int32_t row = 0; row < loop.rows; row++) {
        const Lanes x = loop.offset_x + (uint16_t)(loop.corner.at.x & (PX_WHOLE_PIXEL - 1));
        const Lanes y = loop.offset_y + (uint16_t)(loop.corner.at.y & (PX_WHOLE_PIXEL - 1));
        const uint8_t *from =
            next_window(&runs, &loop.corner, (PxPosition){loop.bend_x, loop.bend_y});
        const uint8x8_t left = vsri_n_u8(vshrn_n_u16(y, 8), vshrn_n_u16(x, 8), 4);
        v8 index = vcombine_u8(left, vadd_u8(left, vdup_n_u8(1)));
        v8 first = v8_load(from), top = first, bottom = first;
        for (int32_t i = 0; i <= loop.more_pairs; i++, index = v8_sub(index, v8_splat(32))) {
            const v8 second = v8_load(from += loop.stride);
            top = vqtbx2q_u8(top, ((uint8x16x2_t){{first, second}}), index);
            first = v8_load(from += loop.stride);
            bottom = vqtbx2q_u8(bottom, ((uint8x16x2_t){{second, first}}), index);
        }
        blend(top, bottom, x, y, loop.weight_mask, loop.out[row] + loop.x);
        loop.offset_x += loop.step_x;
        loop.offset_y += loop.step_y;
    }
}
#endif

PX_INLINE void px_warp_runs(const Runs *runs) {
    const PxPatch *across = &runs->cell->x, *down = &runs->cell->y;
    const Lanes columns = columns_from(runs->column);
    const Corner corner = corner_of(runs, runs->column);
    const Loop loop = {first_row(across, columns) - (uint16_t)(corner.at.x + runs->origin.x),
                       first_row(down, columns) - (uint16_t)(corner.at.y + runs->origin.y),
                       columns_from(0) * (uint16_t)across->twist,
                       columns_from(0) * (uint16_t)down->twist,
                       runs->out,
                       runs->x,
                       corner,
                       across->bend_down,
                       down->bend_down,
                       runs->pixels,
                       runs->stride,
                       runs->weight_mask,
                       PX_CELL,
                       runs->window_rows / 2 - 1};
#if defined(__arm__)
    px_warp_runs_armv7(&loop);
#else
    run_loop(*runs, loop);
#endif
}
