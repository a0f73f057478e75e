#pragma quads int 8 + 5 * SHAPE(PX_RESIZE_TAPS)
#define PAIR_INDEX(pair) (X * (SHAPE(PX_RESIZE_TAPS) / 2) + (pair))
#include "resize_columns.h"
