/* The weights lie by block of 32 outputs, then pair, then output. */
#pragma quads int 8 + 5 * SHAPE(PX_RESIZE_TAPS)
#define PAIR_INDEX(pair) ((X & ~31) * (SHAPE(PX_RESIZE_TAPS) / 2) + 32 * (pair) + (X & 31))
#include "resize_columns.h"
