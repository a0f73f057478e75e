#define PX_WARP_WINDOW_ROWS(needed) (needed)
#include "ops/warp/warp_vec.h"

/* One axis of the lanes on their way down a cell. */
typedef struct Axis {
    Lanes offset, offset_step; /* from the corner of their run */
    Lanes corner, corner_step, bend;
} Axis;

PX_INLINE Axis axis_of(const PxPatch *patch, int32_t column, int32_t lead) {
    const Lanes columns = columns_from(column), firsts = columns & RUN;
    const Lanes corner = first_row(patch, firsts) + (uint16_t)lead;
    return (Axis){first_row(patch, columns) - corner, (columns - firsts) * (uint16_t)patch->twist,
                  corner, first_step(patch, firsts), (Lanes)x86_words(patch->bend_down)};
}

/* The positions within the window, before the axis moves down a row. */
PX_INLINE Lanes next_positions(Axis *axis) {
    const Lanes positions = axis->offset + (axis->corner & (PX_WHOLE_PIXEL - 1));
    axis->offset += axis->offset_step;
    axis->corner += axis->corner_step;
    axis->corner_step += axis->bend;
    return positions;
}

PX_INLINE void px_warp_blend(Lanes top, Lanes bottom, Lanes x, Lanes y, int32_t weight_mask,
                             uint8_t *out) {
    /* The low byte is 64 less the high one. */
    const Lanes share = x >> 6 & (uint16_t)weight_mask;
    const v8 weights = X86(add_epi16)(X86(mullo_epi16)((v8)share, x86_words(255)), x86_words(64));
    const v8 down = (v8)(y << 3 & (uint16_t)(weight_mask << 9));
    const v8 upper = X86(maddubs_epi16)((v8)top, weights);
    const v8 rise = X86(sub_epi16)(X86(maddubs_epi16)((v8)bottom, weights), upper);
    const v8 sums = X86(add_epi16)(upper, X86(mulhrs_epi16)(rise, down));
    const v8 levels = X86(mulhrs_epi16)(sums, x86_words(1 << 9));
#if defined(PX_VEC_AVX2)
    _mm_storeu_si128((void *)out, _mm_packus_epi16(_mm256_castsi256_si128(levels),
                                                   _mm256_extracti128_si256(levels, 1)));
#else
    _mm_storel_epi64((void *)out, _mm_packus_epi16(levels, levels));
#endif
}

PX_INLINE void make_runs(const Runs runs, int32_t window_rows) {
    const PxPosition bend = {runs.cell->x.bend_down, runs.cell->y.bend_down};
    Axis across = axis_of(&runs.cell->x, runs.column, runs.lead.x);
    Axis down = axis_of(&runs.cell->y, runs.column, runs.lead.y);
    Corner first = corner_of(&runs, runs.column), second = corner_of(&runs, RUN);
    for (size_t row = 0; row < PX_CELL; row++) {
        const Lanes x = next_positions(&across), y = next_positions(&down);
        const uint8_t *from = next_window(&runs, &first, bend);
        const ptrdiff_t apart = LANES > RUN ? next_window(&runs, &second, bend) - from : 0;
        __builtin_prefetch(from + runs.stride + 128);
        const Lanes left = x >> PX_POSITION_BITS;
        const v8 pairs = X86(add_epi16)(X86(mullo_epi16)((v8)left, x86_words(257)), x86_words(256));
        v8 top = v8_pick(v8_load_lanes(from, apart), pairs);
        v8 bottom = v8_pick(v8_load_lanes(from + runs.stride, apart), pairs), previous = bottom;
        for (int32_t i = 2; i < window_rows; i++) {
            const v8 is_lower = X86(cmpgt_epi16)((v8)(y >> PX_POSITION_BITS), x86_words(i - 2));
            top = X86(blendv_epi8)(top, previous, is_lower);
            previous = v8_pick(v8_load_lanes(from + i * runs.stride, apart), pairs);
            bottom = X86(blendv_epi8)(bottom, previous, is_lower);
        }
        px_warp_blend((Lanes)top, (Lanes)bottom, x, y, runs.weight_mask, runs.out[row] + runs.x);
    }
}

/* Most of a lens correction needs three rows. */
PX_INLINE void px_warp_runs(const Runs *runs) {
    if (runs->window_rows == 3)
        make_runs(*runs, 3);
    else
        make_runs(*runs, runs->window_rows);
}
