#pragma quads int 0
OUT(0, 0, 0, IN(0, 0, 0));
OUT(0, 0, 1, IN(1, 0, 0));
#if INPUTS > 2
OUT(0, 0, 2, IN(2, 0, 0));
#endif
#if INPUTS > 3
OUT(0, 0, 3, IN(3, 0, 0));
#endif
