#pragma values 3
const int factor = VALUE(PX_LEVELS_FACTOR), bias = VALUE(PX_LEVELS_BIAS),
          shift = VALUE(PX_LEVELS_SHIFT);
OUT(0, 0, 0, SATURATE((MUL_Q15(IN(0, 0, 0) << 7, factor) + bias) >> shift));
