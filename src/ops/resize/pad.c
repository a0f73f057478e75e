/* The bars of a letterbox. */
#include <string.h>

#include "base/maths.h"
#include "ops/resize/passes.h"

static void pad_row(const PxRows *rows) {
    const int32_t *k = rows->node->value;
    const size_t width = px_pad_row_is_inside(rows) ? (size_t)k[PX_PAD_WIDTH] : 0;
    for (size_t i = 0; i < rows->count; i++) {
        const size_t column = rows->x + i - (size_t)k[PX_PAD_LEFT];
        rows->out[0][i] = column < width ? rows->in[0][column] : (uint8_t)k[PX_PAD_FILL];
    }
}
PX_KERNEL(pad, pad_row, 1, 0);

PxView px_pad(PxGraph *graph, PxView view, uint32_t left, uint32_t top, uint32_t width,
              uint32_t height, uint8_t fill) {
    const size_t columns = px_round_up(width, PX_TAP_BLOCK);
    uint8_t *inside = px_graph_alloc(graph, columns, 1);
    if (inside)
        memset(inside + left, 255, view.row_bytes);
    PxNode *node = px_add_node(graph, &px_pad_kernel, width, height);
    node->table[PX_PAD_INSIDE] = (PxTable){inside, columns};
    node->value[PX_PAD_LEFT] = (int32_t)left;
    node->value[PX_PAD_TOP] = (int32_t)top;
    node->value[PX_PAD_WIDTH] = (int32_t)view.row_bytes;
    node->value[PX_PAD_HEIGHT] = (int32_t)view.height;
    node->value[PX_PAD_FILL] = fill;
    px_read_lower(graph, node, view, top)->access = PX_ACCESS_ROW;
    return px_write(graph, node, 8);
}

void px_picture_pad(PxGraph *graph, PxPicture *picture, uint32_t left, uint32_t top, uint32_t width,
                    uint32_t height, const double rgb[3]) {
    uint8_t levels[PXL_MAX_PLANES];
    px_picture_levels(picture, rgb, levels);
    for (uint32_t i = 0; i < picture->view_count; i++) {
        const uint32_t shift_x = i > 0 ? picture->chroma_shift_x : 0;
        const uint32_t shift_y = i > 0 ? picture->chroma_shift_y : 0;
        picture->view[i] =
            px_pad(graph, picture->view[i], left >> shift_x, top >> shift_y,
                   px_shift_up(width, shift_x), px_shift_up(height, shift_y), levels[i]);
    }
}
