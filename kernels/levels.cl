const int factor = VALUE(0), bias = VALUE(1), shift = VALUE(2);
OUT(0, 0, 0, SATURATE((MUL_Q15(IN(0, 0, 0) << 7, factor) + bias) >> shift));
