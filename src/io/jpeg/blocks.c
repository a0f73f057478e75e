#include "io/jpeg/blocks.h"

#include <stdlib.h>

uint32_t px_move_blocks_scalar(const PxBlockRow *row) {
    uint32_t magnitudes = 0;
    for (size_t block = 0; block < row->count; block++) {
        const int16_t *from = row->from + (ptrdiff_t)block * row->step;
        int16_t *to = row->to + block * PX_BLOCK_VALUES;
        for (size_t i = 0; i < PX_BLOCK_VALUES; i++) {
            const size_t x = i % PX_BLOCK_ROWS, y = i / PX_BLOCK_ROWS;
            const int32_t value = from[row->transposes ? x * PX_BLOCK_ROWS + y : i];
            magnitudes |= (uint32_t)abs(value);
            to[i] = (int16_t)(value * row->signs[y % 2][x]);
        }
    }
    return magnitudes;
}

PxMoveBlocks *px_choose_move_blocks(void) {
#if defined(PX_HAVE_NEON)
    if (pxl_cpu_supports(PXL_BACKEND_NEON))
        return px_move_blocks_neon;
#elif defined(PX_HAVE_X86)
    if (pxl_cpu_supports(PXL_BACKEND_SSE))
        return px_move_blocks_sse;
#endif
    return px_move_blocks_scalar;
}

/* Reversing an axis negates the cosines of odd frequency along it. */
PxBlockRow px_block_row_of(const PxMove *move) {
    PxBlockRow row = {.transposes = move->transposes};
    const bool across = move->reverses[move->transposes], down = move->reverses[!move->transposes];
    for (uint32_t y = 0; y < 2; y++)
        for (uint32_t x = 0; x < PX_BLOCK_ROWS; x++)
            row.signs[y][x] = (x & across) != (y & down) ? -1 : 1;
    return row;
}
