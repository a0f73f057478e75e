#pragma values 4
#pragma quads int 9
const int sum = IN(0, 0, 0) * VALUE(PX_REMATRIX_WEIGHTS) +
                IN(1, 0, 0) * VALUE(PX_REMATRIX_WEIGHTS + 1) +
                IN(2, 0, 0) * VALUE(PX_REMATRIX_WEIGHTS + 2);
OUT(0, 0, 0, SATURATE((sum + VALUE(PX_REMATRIX_BIAS)) >> PX_REMATRIX_SHIFT));
