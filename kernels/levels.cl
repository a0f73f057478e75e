#pragma values 3
#pragma quads float 9
const int factor = VALUE(PX_LEVELS_FACTOR), bias = VALUE(PX_LEVELS_BIAS),
          shift = VALUE(PX_LEVELS_SHIFT);
OUT(0, 0, 0, SATURATE(SHIFTED(MUL_Q15(IN(0, 0, 0) * 128, factor) + bias, shift)));
