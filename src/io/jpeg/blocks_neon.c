#include <arm_neon.h>

#include "base/maths.h"
#include "io/jpeg/blocks.h"

/* Keeps the compiler from turning a pointer's steps into offsets, which cost an add each. */
#define KEEP_STEPPING(pointer) __asm__("" : "+r"(pointer))

/* Each vector of a four-way load holds two columns of half a block, in turns. */
PX_INLINE void load_columns(const int16_t *from, int16x8_t *columns) {
    const int16x8x4_t upper = vld4q_s16(from), lower = vld4q_s16(from + PX_BLOCK_VALUES / 2);
    PX_UNROLL
    for (size_t x = 0; x < 4; x++) {
        const int16x8x2_t pair = vuzpq_s16(upper.val[x], lower.val[x]);
        columns[x] = pair.val[0];
        columns[x + 4] = pair.val[1];
    }
}

PX_INLINE void load_rows(const int16_t *from, int16x8_t *rows) {
    PX_UNROLL
    for (size_t y = 0; y < PX_BLOCK_ROWS; y++) {
        rows[y] = vld1q_s16(from);
        from += PX_BLOCK_ROWS;
        KEEP_STEPPING(from);
    }
}

PX_INLINE int16x8_t move_all(const PxBlockRow *row, bool transposes) {
    const int16x8_t signs[2] = {vld1q_s16(row->signs[0]), vld1q_s16(row->signs[1])};
    const ptrdiff_t step = row->step, count = (ptrdiff_t)row->count;
    const int16_t *const from = row->from;
    int16_t *to = row->to;
    int16x8_t magnitudes = vdupq_n_s16(0);
    for (ptrdiff_t block = 0; block < count; block++) {
        int16x8_t rows[PX_BLOCK_ROWS];
        if (transposes)
            load_columns(from + block * step, rows);
        else
            load_rows(from + block * step, rows);
        PX_UNROLL
        for (size_t y = 0; y < PX_BLOCK_ROWS; y++) {
            magnitudes = vorrq_s16(magnitudes, vabsq_s16(rows[y]));
            vst1q_s16(to, vmulq_s16(rows[y], signs[y % 2]));
            to += PX_BLOCK_ROWS;
            KEEP_STEPPING(to);
        }
    }
    return magnitudes;
}

uint32_t px_move_blocks_neon(const PxBlockRow *row) {
    const int16x8_t magnitudes = row->transposes ? move_all(row, true) : move_all(row, false);
    uint64_t lanes = vget_lane_u64(
        vreinterpret_u64_s16(vorr_s16(vget_low_s16(magnitudes), vget_high_s16(magnitudes))), 0);
    lanes |= lanes >> 32;
    return (uint16_t)(lanes | lanes >> 16);
}
