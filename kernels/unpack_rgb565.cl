#pragma quads int 14 + 3 * SHAPE(PX_RGB_WORD_BIG_ENDIAN) + 1 * SHAPE(PX_RGB_WORD_SHORT_GREEN)
#if SHAPE(PX_RGB_WORD_BIG_ENDIAN)
const int word = (IN16(0, 0, 0) & 255) * 256 + (IN16(0, 0, 0) >> 8);
#else
const int word = IN16(0, 0, 0);
#endif
/* Each product repeats a field's top bits below it. */
#if SHAPE(PX_RGB_WORD_SHORT_GREEN)
const int red = word >> 10 & 31, green = word >> 5 & 31, blue = word & 31;
OUT(1, 0, 0, green * 33 >> 2);
#else
const int red = word >> 11, green = word >> 5 & 63, blue = word & 31;
OUT(1, 0, 0, green * 65 >> 4);
#endif
OUT(0, 0, 0, red * 33 >> 2);
OUT(2, 0, 0, blue * 33 >> 2);
