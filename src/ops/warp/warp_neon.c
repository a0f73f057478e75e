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

/* Replaces each byte of `kept` whose index is below 32. */
PX_INLINE v8 pick(v8 kept, v8 first, v8 second, v8 index) {
#if defined(__aarch64__)
    return vqtbx2q_u8(kept, ((uint8x16x2_t){{first, second}}), index);
#else
    const uint8x8x4_t table = {
        {vget_low_u8(first), vget_high_u8(first), vget_low_u8(second), vget_high_u8(second)}};
    return vcombine_u8(vtbx4_u8(vget_low_u8(kept), table, vget_low_u8(index)),
                       vtbx4_u8(vget_high_u8(kept), table, vget_high_u8(index)));
#endif
}

PX_INLINE void px_warp_runs(const Runs *given) {
    const Runs runs = *given;
    const PxPatch *across = &runs.cell->x, *down = &runs.cell->y;
    const PxPosition bend = {across->bend_down, down->bend_down};
    const Lanes columns = columns_from(runs.column);
    Corner corner = corner_of(&runs, runs.column);
    Lanes offset_x = first_row(across, columns) - (uint16_t)(corner.at.x + runs.origin.x);
    Lanes offset_y = first_row(down, columns) - (uint16_t)(corner.at.y + runs.origin.y);
    const Lanes step_x = columns_from(0) * (uint16_t)across->twist;
    const Lanes step_y = columns_from(0) * (uint16_t)down->twist;
    for (size_t row = 0; row < PX_CELL; row++, offset_x += step_x, offset_y += step_y) {
        const Lanes x = offset_x + (uint16_t)(corner.at.x & (PX_WHOLE_PIXEL - 1));
        const Lanes y = offset_y + (uint16_t)(corner.at.y & (PX_WHOLE_PIXEL - 1));
        const uint8_t *from = next_window(&runs, &corner, bend);
        const uint8x8_t left = vsri_n_u8(vshrn_n_u16(y, 8), vshrn_n_u16(x, 8), 4);
        v8 index = vcombine_u8(left, vadd_u8(left, vdup_n_u8(1)));
        v8 first = v8_load(from), top = first, bottom = first;
        for (int32_t i = 1; i < runs.window_rows; i += 2, index = v8_sub(index, v8_splat(32))) {
            const v8 second = v8_load(from += runs.stride);
            top = pick(top, first, second, index);
            first = v8_load(from += runs.stride);
            bottom = pick(bottom, second, first, index);
        }
        blend(top, bottom, x, y, runs.weight_mask, runs.out[row] + runs.x);
    }
}
