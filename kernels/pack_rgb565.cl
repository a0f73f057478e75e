#pragma quads int 9 + 3 * SHAPE(PX_RGB_WORD_BIG_ENDIAN)
#include "rgb565.h"
#if SHAPE(PX_RGB_WORD_SHORT_GREEN)
const int word =
    SHIFTED(IN(0, 0, 0), 3) * 1024 + SHIFTED(IN(1, 0, 0), 3) * 32 + SHIFTED(IN(2, 0, 0), 3);
#else
const int word = RGB565(IN(0, 0, 0), IN(1, 0, 0), IN(2, 0, 0));
#endif
#if SHAPE(PX_RGB_WORD_BIG_ENDIAN)
OUT16(0, 0, 0, (word & 255) * 256 + (word >> 8));
#else
OUT16(0, 0, 0, word);
#endif
