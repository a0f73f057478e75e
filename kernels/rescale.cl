/* Values: shift, offset, span, whole, high, low, bias. Shapes: whether it scales; the result's
 * bits. */
#include "samples.h"

UNROLL
for (int i = 0; i < 4; i++) {
#if SHAPE(0)
    const uint v = (uint)clamp((int)SAMPLE(i) - VALUE(1), 0, VALUE(2));
    const uint fraction = (v * (uint)VALUE(4) + (v * (uint)VALUE(5) >> 16) + 32768u) >> 16;
    const int result = VALUE(6) + (int)(v * (uint)VALUE(3) + fraction);
#else
    const int result = min((int)SAMPLE(i), VALUE(2));
#endif
#if SHAPE(1) == 8
    OUT(0, 0, i, result);
#else
    OUT16(0, 0, i, result);
#endif
}
