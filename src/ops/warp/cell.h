/* The mesh, as the kernels read it. A plane of the result is cut into cells of 16x16 pixels, row by
 * row. Positions count 1/4096 of a source pixel from the centre of the first. */
#pragma once

#include "base/maths.h"
#include "graph/node.h"

enum {
    PX_CELL = 16,
    PX_POSITION_BITS = 12,
    PX_WEIGHT_BITS = 6, /* the part of a position's fraction that interpolation uses */
    PX_WHOLE_PIXEL = 1 << PX_POSITION_BITS
};

/* One coordinate across a cell: a polynomial of the second degree, given by its differences at the
 * first pixel. So a kernel needs only additions to go from one row to the next. */
typedef struct PxPatch {
    int32_t start; /* within 2^30 */
    int16_t across, down;
    int16_t twist; /* how `down` changes with each column */
    int16_t bend_across,
        bend_down; /* how `across` and `down` change with each of their own steps */
    int16_t is_listed;
} PxPatch;

/* Where no polynomial is near enough, x.is_listed is set and x.start counts the PxPositions in the
 * list before the cell's own, which follow row by row. */
typedef struct PxCell {
    PxPatch x, y;
} PxCell;

typedef struct PxPosition {
    int32_t x, y;
} PxPosition;

PX_INLINE int32_t px_patch_at(const PxPatch *patch, int32_t column, int32_t row) {
    return patch->start + column * patch->across + row * (patch->down + column * patch->twist) +
           (column * (column - 1) >> 1) * patch->bend_across +
           (row * (row - 1) >> 1) * patch->bend_down;
}

/* The cell that holds pixel x of the call's rows. */
PX_INLINE const PxCell *px_cell_of(const PxRows *rows, size_t x) {
    const PxCell *cells = rows->node->table[PX_WARP_CELLS].data;
    return cells + (size_t)rows->y / PX_CELL * (size_t)rows->node->value[PX_WARP_CELLS_ACROSS] +
           x / PX_CELL;
}

PX_INLINE const PxPosition *px_listed(const PxNode *node, const PxCell *cell) {
    return (const PxPosition *)node->table[PX_WARP_LIST].data + cell->x.start;
}

/* A plane that a call reads. */
typedef struct PxWarpSource {
    const uint8_t *pixels;
    ptrdiff_t stride;
    uint32_t width, height;
    uint8_t fill;
} PxWarpSource;

PX_INLINE PxWarpSource px_warp_source(const PxRows *rows, size_t port) {
    const int32_t *value = rows->node->value;
    return (PxWarpSource){rows->in[2 * port], rows->in[2 * port + 1] - rows->in[2 * port],
                          (uint32_t)value[PX_WARP_WIDTH], (uint32_t)value[PX_WARP_HEIGHT],
                          (uint8_t)value[PX_WARP_FILL + port]};
}

PX_INLINE uint8_t px_sample_or_fill(const PxWarpSource *source, int32_t x, int32_t y) {
    return (uint32_t)x < source->width && (uint32_t)y < source->height
               ? source->pixels[y * source->stride + x]
               : source->fill;
}
