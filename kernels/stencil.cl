#pragma tables 3
#pragma quads int 8
const int covered = TABLE(PX_STENCIL_MASK, uchar, TABLE(PX_STENCIL_ROWS, int, Y) + X);
#if INPUTS > 1
OUT(0, 0, 0, covered ? IN(1, 0, 0) : IN(0, 0, 0));
#else
OUT(0, 0, 0, covered ? TABLE(PX_STENCIL_INK, uchar, X) : IN(0, 0, 0));
#endif
