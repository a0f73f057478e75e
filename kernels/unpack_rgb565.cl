#pragma quads int 14
const int word = IN16(0, 0, 0);
const int red = word >> 11, green = word >> 5 & 63, blue = word & 31;
OUT(0, 0, 0, red << 3 | red >> 2);
OUT(1, 0, 0, green << 2 | green >> 4);
OUT(2, 0, 0, blue << 3 | blue >> 2);
