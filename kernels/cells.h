/* Four samples of a chroma cell: one that is not 2x2 counts its rows or columns twice. */
#define CELL_ROW(port, tap) (IN(port, tap, 0) + IN(port, tap, SHAPE(PX_SHAPE_HALVES)))
#define CELL_SUM(port) (CELL_ROW(port, 0) + CELL_ROW(port, TAPS(0) - 1))
