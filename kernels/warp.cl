/* One column of a cell; src/ops/warp/cell.h describes the tables. */
#pragma values 8
#pragma tables 2
#define WHOLE(i) TABLE(PX_WARP_CELLS, int, 8 * cell + (i))
#define PART(i) TABLE(PX_WARP_CELLS, short, 16 * cell + (i))
const int cell = Y / 16 * VALUE(PX_WARP_CELLS_ACROSS) + (X >> 4);
const int column = X & 15, bends = column * (column - 1) >> 1;
const int listed = PART(7) ? 2 * (WHOLE(0) + column) : -1;
const int bend_x = PART(6), bend_y = PART(14);
int x = WHOLE(0) + column * PART(2) + bends * PART(5), step_x = PART(3) + column * PART(4);
int y = WHOLE(4) + column * PART(10) + bends * PART(13), step_y = PART(11) + column * PART(12);
const uint width = VALUE(PX_WARP_WIDTH), height = VALUE(PX_WARP_HEIGHT);

#define FILL0 VALUE(PX_WARP_FILL)
#define FILL1 VALUE(PX_WARP_FILL + 1)
#define FILL2 VALUE(PX_WARP_FILL + 2)
#define FILL3 VALUE(PX_WARP_FILL + 3)
#define ACROSS(port, r) (AT(port, r, left) * of_left + AT(port, r, right) * of_right)
#define MAKE(port)                                                                                \
    OUT(port, row, 0,                                                                             \
        (ACROSS(port, above) * of_above + ACROSS(port, below) * of_below + FILL##port * of_fill + \
         2080) >>                                                                                 \
            12);
/* A sample outside the source gives its weight to the fill. */
#define KEEP_INSIDE(at, weight, size) \
    if ((uint)at >= size)             \
        at = weight = 0;

/* The second term is 0, but no compiler can know that. Unrolled, the loop is far too long for a
 * GC2000. */
const int rows = GROUP + (WIDE ? 0 : VALUE(PX_WARP_WEIGHT_MASK) >> 6);
for (int row = 0; row < rows; row++) {
    if (listed >= 0) {
        x = TABLE(PX_WARP_LIST, int, listed + 32 * row);
        y = TABLE(PX_WARP_LIST, int, listed + 32 * row + 1);
    }
    int left = x >> 12, right = left + 1, above = y >> 12, below = above + 1;
    int of_right = x >> 6 & VALUE(PX_WARP_WEIGHT_MASK), of_left = 64 - of_right;
    int of_below = y >> 6 & VALUE(PX_WARP_WEIGHT_MASK), of_above = 64 - of_below, of_fill = 0;
    if ((uint)left >= width - 1 || (uint)above >= height - 1) {
        KEEP_INSIDE(left, of_left, width)
        KEEP_INSIDE(right, of_right, width)
        KEEP_INSIDE(above, of_above, height)
        KEEP_INSIDE(below, of_below, height)
        of_fill = 4096 - (of_left + of_right) * (of_above + of_below);
    }
    MAKE(0)
#if INPUTS > 1
    MAKE(1)
#endif
#if INPUTS > 2
    MAKE(2)
#endif
#if INPUTS > 3
    MAKE(3)
#endif
    x += step_x;
    y += step_y;
    step_x += bend_x;
    step_y += bend_y;
}
