#pragma values 7
#pragma quads int 44 + 32 * SHAPE(PX_RESCALE_SCALES)
#include "samples.h"

UNROLL
for (int i = 0; i < 4; i++) {
#if SHAPE(PX_RESCALE_SCALES)
    const uint v =
        (uint)clamp((int)SAMPLE(i) - VALUE(PX_RESCALE_OFFSET), 0, VALUE(PX_RESCALE_SPAN));
    const uint fraction =
        (v * (uint)VALUE(PX_RESCALE_HIGH) + (v * (uint)VALUE(PX_RESCALE_LOW) >> 16) + 32768u) >> 16;
    const int result = VALUE(PX_RESCALE_BIAS) + (int)(v * (uint)VALUE(PX_RESCALE_WHOLE) + fraction);
#else
    const int result = min((int)SAMPLE(i), VALUE(PX_RESCALE_SPAN));
#endif
#if SHAPE(PX_RESCALE_BITS) == 8
    OUT(0, 0, i, result);
#else
    OUT16(0, 0, i, result);
#endif
}
