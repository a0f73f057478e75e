/* Two output rows, whose windows share all input rows but the first and the last. */
#pragma quads float 1 + 1 * SHAPE(PX_EXTREME_SIZE)
#include "extreme.h"

NUMBER shared = IN(0, 1, 0);
UNROLL
for (int tap = 2; tap < SHAPE(PX_EXTREME_SIZE); tap++)
    shared = EXTREME(shared, IN(0, tap, 0));
OUT(0, 0, 0, EXTREME(shared, IN(0, 0, 0)));
OUT(0, 1, 0, EXTREME(shared, IN(0, SHAPE(PX_EXTREME_SIZE), 0)));
