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

#define NEAR(port, r, c) AT(port, above + r, left + c)
#define EDGE(port, r, c) \
    ((uint)(above + r) < height && (uint)(left + c) < width ? NEAR(port, r, c) : FILL##port)
#define FILL0 VALUE(PX_WARP_FILL)
#define FILL1 VALUE(PX_WARP_FILL + 1)
#define FILL2 VALUE(PX_WARP_FILL + 2)
#define FILL3 VALUE(PX_WARP_FILL + 3)
#define MAKE(port) { \
    int a, b, c, d; \
    if (inside) { \
        a = NEAR(port, 0, 0); b = NEAR(port, 0, 1); c = NEAR(port, 1, 0); d = NEAR(port, 1, 1); \
    } else { \
        a = EDGE(port, 0, 0); b = EDGE(port, 0, 1); c = EDGE(port, 1, 0); d = EDGE(port, 1, 1); \
    } \
    const int top = a * (64 - right) + b * right, bottom = c * (64 - right) + d * right; \
    OUT(port, row, 0, (top * (64 - down) + bottom * down + 2080) >> 12); \
}

for (int row = 0; row < GROUP; row++) {
    if (listed >= 0) {
        x = TABLE(PX_WARP_LIST, int, listed + 32 * row);
        y = TABLE(PX_WARP_LIST, int, listed + 32 * row + 1);
    }
    const int left = x >> 12, right = x >> 6 & VALUE(PX_WARP_WEIGHT_MASK);
    const int above = y >> 12, down = y >> 6 & VALUE(PX_WARP_WEIGHT_MASK);
    const bool inside = (uint)left < width - 1 && (uint)above < height - 1;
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
