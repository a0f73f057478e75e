#pragma quads float 0 + 1 * SHAPE(PX_EXTREME_SIZE)
#include "extreme.h"

NUMBER extreme = IN(0, 0, 0);
UNROLL
for (int i = 1; i <= SHAPE(PX_EXTREME_SIZE) / 2; i++)
    extreme = EXTREME(extreme, EXTREME(IN(0, 0, -i), IN(0, 0, i)));
OUT(0, 0, 0, extreme);
