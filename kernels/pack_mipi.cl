#pragma quads int 18
const int a = IN16(0, 0, 0), b = IN16(0, 0, 1), c = IN16(0, 0, 2), d = IN16(0, 0, 3);
#if SHAPE(PX_MIPI_DEPTH) == 10
OUT(0, 0, 0, a >> 2);
OUT(0, 0, 1, b >> 2);
OUT(0, 0, 2, c >> 2);
OUT(0, 0, 3, d >> 2);
OUT(0, 0, 4, (a & 3) | (b & 3) << 2 | (c & 3) << 4 | d << 6);
#else
OUT(0, 0, 0, a >> 4);
OUT(0, 0, 1, b >> 4);
OUT(0, 0, 2, (a & 15) | b << 4);
OUT(0, 0, 3, c >> 4);
OUT(0, 0, 4, d >> 4);
OUT(0, 0, 5, (c & 15) | d << 4);
#endif
