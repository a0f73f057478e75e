#pragma values 4
#include "cells.h"
const int green = CELL_SUM(1);
const int blue = (CELL_SUM(2) - green) * 32, red = (CELL_SUM(0) - green) * 32;
const int u = MUL_Q15(blue, VALUE(PX_U_BLUE)) + MUL_Q15(red, VALUE(PX_U_RED));
const int v = MUL_Q15(blue, VALUE(PX_V_BLUE)) + MUL_Q15(red, VALUE(PX_V_RED));
OUT(0, 0, 0, SATURATE(((u + 64) >> 7) + 128));
OUT(1, 0, 0, SATURATE(((v + 64) >> 7) + 128));
