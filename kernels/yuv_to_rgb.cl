/* Two pixels. */
#pragma values 6
#pragma quads float 50
#include "rgb565.h"
#define SOURCE SHAPE(PX_YUV_SOURCE)
#define TARGET SHAPE(PX_YUV_TARGET)
#define CROSSED SHAPE(PX_YUV_CROSSED)

#if SOURCE == PX_YUV_LUMA_FIRST || SOURCE == PX_YUV_CHROMA_FIRST
#define LUMA(i) IN(0, 0, 2 * i + (SOURCE == PX_YUV_CHROMA_FIRST))
#define CHROMA(which, i) IN(0, 0, 2 * (which) + (SOURCE == PX_YUV_LUMA_FIRST))
#elif SOURCE == PX_YUV_CHROMA_PAIRS
#define LUMA(i) IN(0, 0, i)
#define CHROMA(which, i) IN(1, 0, which)
#else
#define LUMA(i) IN(0, 0, i)
#define CHROMA(which, i)                                      \
    ((which) ? IN(2, 0, SOURCE == PX_YUV_HALF_PLANES ? 0 : i) \
             : IN(1, 0, SOURCE == PX_YUV_HALF_PLANES ? 0 : i))
#endif

#if TARGET == PX_RGB_PLANES
#define PUT(i)           \
    OUT(0, 0, i, first); \
    OUT(1, 0, i, green); \
    OUT(2, 0, i, third);
#elif TARGET == PX_RGB_565
#define PUT(i) OUT16(0, 0, i, RGB565(first, green, third));
#else
#define PUT(i)                       \
    OUT(0, 0, i *TARGET, first);     \
    OUT(0, 0, i *TARGET + 1, green); \
    OUT(0, 0, i *TARGET + 2, third);
#endif

/* Floats keep the luma's half, which cannot change the floor of a sum with a whole number. */
#if FLOATS
#define SCALED(v) \
    ((v) * (VALUE(PX_YUV_LUMA_GAIN) * 0.0078125f) + (32 - VALUE(PX_YUV_LUMA_BIAS)) * 0.015625f)
#define LEVEL(colour) SATURATE(floor((colour)*0.015625f + luma))
#else
#define SCALED(v) (((v)*VALUE(PX_YUV_LUMA_GAIN) >> 1) + (32 - VALUE(PX_YUV_LUMA_BIAS)))
#define LEVEL(colour) SATURATE((luma + (colour)) >> 6)
#endif

#define PIXEL(i)                                                                                   \
    {                                                                                              \
        const NUMBER a = (CHROMA(CROSSED, i) - 128) * 256,                                         \
                     b = (CHROMA(1 - CROSSED, i) - 128) * 256;                                     \
        const NUMBER luma = SCALED(LUMA(i));                                                       \
        const NUMBER first = LEVEL(MUL_Q15(a, VALUE(PX_YUV_FIRST)));                               \
        const NUMBER green =                                                                       \
            LEVEL(MUL_Q15(a, VALUE(PX_YUV_GREEN_FIRST)) + MUL_Q15(b, VALUE(PX_YUV_GREEN_SECOND))); \
        const NUMBER third = LEVEL(MUL_Q15(b, VALUE(PX_YUV_SECOND)));                              \
        PUT(i)                                                                                     \
    }
PIXEL(0)
PIXEL(1)
#if TARGET == PX_RGB_32
OUT(0, 0, 3, 255);
OUT(0, 0, 7, 255);
#endif
