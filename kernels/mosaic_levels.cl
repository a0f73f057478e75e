#pragma values 16
#include "samples.h"

const int lower = Y & 1;
const int even_limit = lower ? VALUE(PX_MOSAIC_LIMIT + 2) : VALUE(PX_MOSAIC_LIMIT),
          odd_limit = lower ? VALUE(PX_MOSAIC_LIMIT + 3) : VALUE(PX_MOSAIC_LIMIT + 1);
const int even_whole = lower ? VALUE(PX_MOSAIC_WHOLE + 2) : VALUE(PX_MOSAIC_WHOLE),
          odd_whole = lower ? VALUE(PX_MOSAIC_WHOLE + 3) : VALUE(PX_MOSAIC_WHOLE + 1);
const int even_part = lower ? VALUE(PX_MOSAIC_FRACTION + 2) : VALUE(PX_MOSAIC_FRACTION),
          odd_part = lower ? VALUE(PX_MOSAIC_FRACTION + 3) : VALUE(PX_MOSAIC_FRACTION + 1);
UNROLL
for (int i = 0; i < 4; i += 2) {
    const int even =
        clamp(((int)SAMPLE(i) - VALUE(PX_MOSAIC_BLACK)) >> VALUE(PX_MOSAIC_HALVES), 0, even_limit);
    const int odd = clamp(((int)SAMPLE(i + 1) - VALUE(PX_MOSAIC_BLACK)) >> VALUE(PX_MOSAIC_HALVES),
                          0, odd_limit);
    OUT16(0, 0, i, min(even * even_whole + MUL_Q15(even, even_part), VALUE(PX_MOSAIC_WHITE)));
    OUT16(0, 0, i + 1, min(odd * odd_whole + MUL_Q15(odd, odd_part), VALUE(PX_MOSAIC_WHITE)));
}
