/* Hot and dead samples. */
#include "ops/demosaic/defects.h"

uint32_t px_repaired(const PxDefectRows *rows, size_t index, size_t column, uint32_t width,
                     uint32_t threshold) {
    const ptrdiff_t left = column < 2 ? 4 : -4, right = column + 2 >= width ? -4 : 4;
    const uint8_t *above = rows->above + 2 * index, *own = rows->own + 2 * index;
    const uint8_t *below = rows->below + 2 * index;
    const uint8_t *const neighbours[] = {above + left, above,        above + right, own + left,
                                         own + right,  below + left, below,         below + right};
    uint32_t least = UINT16_MAX, most = 0;
    for (size_t i = 0; i < PX_COUNT(neighbours); i++) {
        const uint32_t neighbour = px_sample(neighbours[i], 0, 16, 0);
        least = PX_MIN(least, neighbour);
        most = PX_MAX(most, neighbour);
    }
    const uint32_t sample = px_sample(own, 0, 16, 0);
    if (sample > most + threshold)
        return most;
    return sample + threshold < least ? least : sample;
}

void px_repair_sample(const PxRows *rows, size_t index) {
    const PxDefectRows around = px_defect_rows(rows);
    px_put_word(rows->out[0], index,
                px_repaired(&around, index, rows->x + index, rows->node->width,
                            (uint32_t)rows->node->value[PX_DEFECT_THRESHOLD]));
}

static void defects_row(const PxRows *rows) {
    for (size_t x = 0; x < rows->count; x++)
        px_repair_sample(rows, x);
}
PX_KERNEL(defects, defects_row, 1, 0);

void px_repair_defects(PxGraph *graph, PxPicture *samples, uint32_t threshold) {
    const uint32_t width = samples->desc.width, height = samples->desc.height;
    if (PX_MIN(width, height) < PX_LEAST_REPAIRED_SIDE)
        return;
    const PxLevels range = {0, px_white(&samples->desc)};
    px_rescale(graph, samples, range, range, 16);
    samples->desc.format = PXL_FORMAT_RGGB16;

    PxNode *node = px_add_node(graph, &px_defects_kernel, width, height);
    node->value[PX_DEFECT_THRESHOLD] = (int32_t)threshold;
    node->value[PX_DEFECT_WIDTH] = (int32_t)width;
    node->value[PX_DEFECT_HEIGHT] = (int32_t)height;
    px_read_window(node, samples->view[0], 2);
    samples->view[0] = px_write_words(graph, node);
}
