/* The ports are the rows above and below, and for a blend the row itself. */
#pragma quads int 8
const int sum = IN(0, 0, 0) + IN(1, 0, 0);
#if INPUTS > 2
OUT(0, 0, 0, (sum + 2 * IN(2, 0, 0) + 2) >> 2);
#else
OUT(0, 0, 0, (sum + 1) >> 1);
#endif
