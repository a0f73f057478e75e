#include "image/move.h"

#include "base/status.h"

/* A file keeps the whole of each block that its edges cut, where any tool can find it. */
static bool keeps_hidden_pixels(const PxMove *move, uint32_t axis, uint32_t block) {
    const uint32_t start = move->start[axis], last = start + move->length[axis] - 1;
    return start - start % block < move->shown_start[axis] ||
           (move->shown_end[axis] != 0 && last - last % block + block > move->shown_end[axis]);
}

pxl_status px_move_check_blocks(const PxMove *move, uint32_t block_width, uint32_t block_height) {
    /* By the result's axes: the pixels before its first whole block, and those from there on. */
    uint32_t before[2], rest[2];
    for (uint32_t axis = 0; axis < 2; axis++) {
        const uint32_t block = axis == 0 ? block_width : block_height;
        const uint32_t start = move->start[axis], length = move->length[axis];
        const uint32_t part =
            move->reverses[axis] ? (start + length) % block : (block - start % block) % block;
        before[axis ^ move->transposes] = part;
        rest[axis ^ move->transposes] = length > part ? length - part : 0;
    }
    if (keeps_hidden_pixels(move, 0, block_width) || keeps_hidden_pixels(move, 1, block_height))
        return px_fail(PXL_ERROR_USAGE,
                       "--lossless keeps whole blocks of %ux%u pixels, so the file would hold some "
                       "that --first crops away; crop at whole blocks, or drop --lossless",
                       block_width, block_height);
    if (before[0] == 0 && before[1] == 0)
        return PXL_OK;
    (void)px_fail(PXL_ERROR_USAGE,
                  "--lossless moves whole blocks of %ux%u pixels, and the result would begin "
                  "inside one",
                  block_width, block_height);
    if (rest[0] == 0 || rest[1] == 0)
        return PXL_ERROR_USAGE;
    return px_fail(PXL_ERROR_USAGE, "%s; a last stage crop=%ux%u+%u+%u trims it to fit",
                   pxl_reason(), rest[0], rest[1], before[0], before[1]);
}
