#pragma quads int 0
OUT(0, 0, 0, IN(0, 0, 0));
OUT(1, 0, 0, IN(0, 0, 1));
#if OUTPUTS > 2
OUT(2, 0, 0, IN(0, 0, 2));
#endif
#if OUTPUTS > 3
OUT(3, 0, 0, IN(0, 0, 3));
#endif
