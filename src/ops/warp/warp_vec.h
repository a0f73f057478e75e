/* The warp kernel for any instruction set, apart from px_warp_runs and px_warp_blend.
 *
 * A run is eight pixels of a row. Nearly always their samples lie in a window of 16 bytes by a few
 * rows, so they can be picked out of registers and no pixel needs a load of its own. */
#pragma once

#include <string.h>

#include "ops/warp/cell.h"
#include "vec/words.h"

enum {
    RUN = 8,
    WINDOW = 16,
    MOST_WINDOW_ROWS = 15,
    TILE = 64, /* the side of the copy that stands in for the source at its edges */
    LANES = VEC_BYTES / 2
};

/* The low 16 bits of a position for each of LANES pixels. */
typedef uint16_t Lanes __attribute__((vector_size(VEC_BYTES)));

/* What one axis of a cell reads, in whole samples. */
typedef struct Reach {
    int32_t lead;        /* from a run's first position to the least that it can have: 0 or less */
    int32_t samples;     /* that any one run needs */
    int32_t first, last; /* the least and the greatest start of a window */
} Reach;

/* LANES columns of a cell, and where their windows are. */
typedef struct Runs {
    const PxCell *cell;
    int32_t column;
    PxPosition lead;
    int32_t window_rows, weight_mask;
    const uint8_t *pixels;
    ptrdiff_t stride;
    uint8_t *const *out;
    size_t x;
    PxPosition origin; /* of `pixels` */
} Runs;

/* These two are written for each instruction set. The first makes all the rows of `runs`. */
PX_INLINE void px_warp_runs(const Runs *runs);
/* Stores LANES pixels. Each lane of `top` and `bottom` holds a sample and its right neighbour. */
PX_INLINE void px_warp_blend(Lanes top, Lanes bottom, Lanes x, Lanes y, int32_t weight_mask,
                             uint8_t *out);

PX_INLINE Lanes lanes_from(const uint16_t *values) {
    Lanes lanes;
    memcpy(&lanes, values, sizeof lanes);
    return lanes;
}

/* The lanes' columns, counted from `first`. */
PX_INLINE Lanes columns_from(int32_t first) {
    static const uint16_t columns[PX_CELL] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return lanes_from(columns + first);
}

/* The first row's positions, and their step to the second. */
PX_INLINE Lanes first_row(const PxPatch *patch, Lanes columns) {
    return (uint16_t)patch->start + columns * (uint16_t)patch->across +
           (columns * (columns - 1) >> 1) * (uint16_t)patch->bend_across;
}

PX_INLINE Lanes first_step(const PxPatch *patch, Lanes columns) {
    return (uint16_t)patch->down + columns * (uint16_t)patch->twist;
}

PX_INLINE Reach reach_of(const PxPatch *patch) {
    /* The step from a pixel to the next is linear in the column and the row. */
    const int32_t twist = (PX_CELL - 1) * patch->twist, bend = (PX_CELL - 2) * patch->bend_across;
    const int32_t least = patch->across + PX_MIN(twist, 0) + PX_MIN(bend, 0);
    const int32_t most = patch->across + PX_MAX(twist, 0) + PX_MAX(bend, 0);
    const int32_t lead = (RUN - 1) * PX_MIN(least, 0), span = (RUN - 1) * PX_MAX(most, 0) - lead;

    /* Down a column, positions stray from the straight line by at most this. */
    const int32_t sag = -28 * patch->bend_down;
    const int32_t a = patch->start, b = px_patch_at(patch, RUN, 0);
    const int32_t c = px_patch_at(patch, 0, PX_CELL - 1), d = px_patch_at(patch, RUN, PX_CELL - 1);
    const int32_t first = PX_MIN(PX_MIN(a, b), PX_MIN(c, d)) + PX_MIN(sag, 0) + lead;
    const int32_t last = PX_MAX(PX_MAX(a, b), PX_MAX(c, d)) + PX_MAX(sag, 0) + lead;
    return (Reach){lead, ((span + PX_WHOLE_PIXEL - 1) >> PX_POSITION_BITS) + 2,
                   first >> PX_POSITION_BITS, last >> PX_POSITION_BITS};
}

static __attribute__((noinline)) void pick_at_edge(const PxWarpSource *source, int32_t x, int32_t y,
                                                   uint16_t *top, uint16_t *bottom) {
    *top = (uint16_t)(px_sample_or_fill(source, x, y) | px_sample_or_fill(source, x + 1, y) << 8);
    *bottom = (uint16_t)(px_sample_or_fill(source, x, y + 1) |
                         px_sample_or_fill(source, x + 1, y + 1) << 8);
}

PX_INLINE void list_positions(const PxCell *cell, PxPosition *list) {
    typedef int32_t Pairs __attribute__((vector_size(VEC_BYTES)));
    enum { PAIRS = sizeof(Pairs) / sizeof(PxPosition) };
    for (int32_t first = 0; first < PX_CELL; first += PAIRS) {
        Pairs at = {0}, step = {0}, bend = {0};
        PX_UNROLL
        for (int32_t i = 0; i < 2 * PAIRS; i++) {
            const PxPatch *patch = i % 2 ? &cell->y : &cell->x;
            at[i] = px_patch_at(patch, first + i / 2, 0);
            step[i] = patch->down + (first + i / 2) * patch->twist;
            bend[i] = patch->bend_down;
        }
        for (int32_t row = 0; row < PX_CELL; row++, at += step, step += bend)
            memcpy(&list[row * PX_CELL + first], &at, sizeof at);
    }
}

/* The way for any cell: each pixel loads its own samples. */
static __attribute__((noinline)) void gather_cell(const PxRows *rows, const PxCell *cell,
                                                  size_t x) {
    enum { PIXELS = PX_CELL * PX_CELL };
    PxPosition made[PIXELS];
    const PxPosition *at = cell->x.is_listed ? px_listed(rows->node, cell) : made;
    if (!cell->x.is_listed)
        list_positions(cell, made);
    uint16_t xs[PIXELS], ys[PIXELS], top[PIXELS], bottom[PIXELS];
    for (size_t i = 0; i < PIXELS; i++) {
        xs[i] = (uint16_t)at[i].x;
        ys[i] = (uint16_t)at[i].y;
    }
    for (size_t port = 0; port < rows->node->input_count; port++) {
        const PxWarpSource source = px_warp_source(rows, port), at_edge = source;
        for (size_t i = 0; i < PIXELS; i++) {
            const int32_t left = at[i].x >> PX_POSITION_BITS, above = at[i].y >> PX_POSITION_BITS;
            if (__builtin_expect(
                    (uint32_t)left < source.width - 1 && (uint32_t)above < source.height - 1, 1)) {
                const uint8_t *from = source.pixels + above * source.stride + left;
                memcpy(&top[i], from, 2);
                memcpy(&bottom[i], from + source.stride, 2);
            } else {
                pick_at_edge(&at_edge, left, above, &top[i], &bottom[i]);
            }
        }
        for (size_t i = 0; i < PIXELS; i += LANES)
            px_warp_blend(lanes_from(top + i), lanes_from(bottom + i), lanes_from(xs + i),
                          lanes_from(ys + i), rows->node->value[PX_WARP_WEIGHT_MASK],
                          rows->out[port * PX_CELL + i / PX_CELL] + x + i % PX_CELL);
    }
}

/* Copies a rectangle that lies partly outside the source. */
static __attribute__((noinline)) void copy_tile(const PxWarpSource *source, int32_t left,
                                                int32_t top, int32_t right, int32_t bottom,
                                                uint8_t *tile) {
    const int32_t from = PX_MAX(left, 0), to = PX_MIN(right, (int32_t)source->width);
    memset(tile, source->fill, (size_t)(bottom - top) * TILE);
    for (int32_t y = PX_MAX(top, 0); y < PX_MIN(bottom, (int32_t)source->height); y++)
        memcpy(tile + (y - top) * TILE + (from - left), source->pixels + y * source->stride + from,
               (size_t)(to - from));
}

static void warp_cell(const PxRows *rows, const PxCell *cell, size_t x) {
    const PxNode *node = rows->node;
    const Reach across = reach_of(&cell->x), down = reach_of(&cell->y);
    const int32_t window_rows = PX_WARP_WINDOW_ROWS(down.samples);
    const int32_t right = across.last + WINDOW, bottom = down.last + window_rows;
    const int32_t width = node->value[PX_WARP_WIDTH], height = node->value[PX_WARP_HEIGHT];
    const bool inside = across.first >= 0 && down.first >= 0 && right <= width && bottom <= height;
    if (cell->x.is_listed || across.samples > WINDOW || window_rows > MOST_WINDOW_ROWS ||
        (!inside && (right - across.first > TILE || bottom - down.first > TILE))) {
        gather_cell(rows, cell, x);
        return;
    }
    for (size_t port = 0; port < node->input_count; port++) {
        const PxWarpSource source = px_warp_source(rows, port);
        Runs runs = {cell,
                     0,
                     {across.lead, down.lead},
                     window_rows,
                     node->value[PX_WARP_WEIGHT_MASK],
                     source.pixels,
                     source.stride,
                     rows->out + port * PX_CELL,
                     x};
        uint8_t tile[TILE * TILE];
        if (right <= 0 || bottom <= 0 || across.first >= width || down.first >= height) {
            for (size_t row = 0; row < PX_CELL; row++)
                memset(runs.out[row] + x, source.fill, PX_CELL);
            continue;
        }
        if (!inside) {
            const PxWarpSource copied = source;
            copy_tile(&copied, across.first, down.first, right, bottom, tile);
            runs.origin = (PxPosition){across.first * PX_WHOLE_PIXEL, down.first * PX_WHOLE_PIXEL};
            runs.pixels = tile;
            runs.stride = TILE;
        }
        for (; runs.column < PX_CELL; runs.column += LANES, runs.x += LANES)
            px_warp_runs(&runs);
    }
}

static void warp_rows(const PxRows *rows) {
    const PxCell *cell = px_cell_of(rows, rows->x);
    for (size_t x = 0; x < rows->count; x += PX_CELL)
        warp_cell(rows, cell++, x);
}
PX_VEC_VARIANT(warp, warp_rows, PX_CELL);

/* The least position of a run, which says where its window starts, on its way down a cell. */
typedef struct Corner {
    PxPosition at, step;
} Corner;

PX_INLINE Corner corner_of(const Runs *runs, int32_t column) {
    const PxPatch *x = &runs->cell->x, *y = &runs->cell->y;
    return (Corner){{px_patch_at(x, column, 0) + runs->lead.x - runs->origin.x,
                     px_patch_at(y, column, 0) + runs->lead.y - runs->origin.y},
                    {x->down + column * x->twist, y->down + column * y->twist}};
}

/* The start of the window, before the corner moves down a row. */
PX_INLINE const uint8_t *next_window(const Runs *runs, Corner *corner, PxPosition bend) {
    const uint8_t *window = runs->pixels + (corner->at.y >> PX_POSITION_BITS) * runs->stride +
                            (corner->at.x >> PX_POSITION_BITS);
    corner->at = (PxPosition){corner->at.x + corner->step.x, corner->at.y + corner->step.y};
    corner->step = (PxPosition){corner->step.x + bend.x, corner->step.y + bend.y};
    return window;
}
