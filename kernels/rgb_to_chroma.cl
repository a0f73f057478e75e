#pragma values 4
#pragma quads float 40
#include "cells.h"
const NUMBER green = CELL_SUM(1);
const NUMBER blue = (CELL_SUM(2) - green) * 32, red = (CELL_SUM(0) - green) * 32;
const NUMBER u = MUL_Q15(blue, VALUE(PX_U_BLUE)) + MUL_Q15(red, VALUE(PX_U_RED));
const NUMBER v = MUL_Q15(blue, VALUE(PX_V_BLUE)) + MUL_Q15(red, VALUE(PX_V_RED));
OUT(0, 0, 0, SATURATE(SHIFTED(u + (64 + (128 << 7)), 7)));
OUT(1, 0, 0, SATURATE(SHIFTED(v + (64 + (128 << 7)), 7)));
