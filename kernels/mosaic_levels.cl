#pragma values 16
#pragma quads float 90
#include "samples.h"

const int lower = Y & 1;
const int even_limit = lower ? VALUE(PX_MOSAIC_LIMIT + 2) : VALUE(PX_MOSAIC_LIMIT),
          odd_limit = lower ? VALUE(PX_MOSAIC_LIMIT + 3) : VALUE(PX_MOSAIC_LIMIT + 1);
const int even_whole = lower ? VALUE(PX_MOSAIC_WHOLE + 2) : VALUE(PX_MOSAIC_WHOLE),
          odd_whole = lower ? VALUE(PX_MOSAIC_WHOLE + 3) : VALUE(PX_MOSAIC_WHOLE + 1);
const int even_part = lower ? VALUE(PX_MOSAIC_FRACTION + 2) : VALUE(PX_MOSAIC_FRACTION),
          odd_part = lower ? VALUE(PX_MOSAIC_FRACTION + 3) : VALUE(PX_MOSAIC_FRACTION + 1);
#define LEVEL(i, limit, whole, part)                                                           \
    {                                                                                          \
        const NUMBER d = CLAMPED(                                                              \
            SHIFTED(SAMPLE(i) - VALUE(PX_MOSAIC_BLACK), VALUE(PX_MOSAIC_HALVES)), 0, limit);   \
        OUT16(0, 0, i, min(d *whole + LONG_MUL_Q15(d, part), (NUMBER)VALUE(PX_MOSAIC_WHITE))); \
    }
LEVEL(0, even_limit, even_whole, even_part)
LEVEL(1, odd_limit, odd_whole, odd_part)
LEVEL(2, even_limit, even_whole, even_part)
LEVEL(3, odd_limit, odd_whole, odd_part)
