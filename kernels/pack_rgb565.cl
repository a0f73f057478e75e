#pragma quads int 9
#include "rgb565.h"
OUT16(0, 0, 0, RGB565(IN(0, 0, 0), IN(1, 0, 0), IN(2, 0, 0)));
