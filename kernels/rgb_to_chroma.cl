#include "cells.h"
const int green = CELL_SUM(1);
const int blue = (CELL_SUM(2) - green) * 32, red = (CELL_SUM(0) - green) * 32;
const int u = MUL_Q15(blue, VALUE(0)) + MUL_Q15(red, VALUE(1));
const int v = MUL_Q15(blue, VALUE(2)) + MUL_Q15(red, VALUE(3));
OUT(0, 0, 0, SATURATE(((u + 64) >> 7) + 128));
OUT(1, 0, 0, SATURATE(((v + 64) >> 7) + 128));
