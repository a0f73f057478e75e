/* Two pixels. */
#pragma values 6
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

UNROLL for (int i = 0; i < 2; i++) {
    const int a = (CHROMA(CROSSED, i) - 128) * 256, b = (CHROMA(1 - CROSSED, i) - 128) * 256;
    const int luma = (LUMA(i) * VALUE(PX_YUV_LUMA_GAIN) >> 1) - VALUE(PX_YUV_LUMA_BIAS) + 32;
    const int first = SATURATE((luma + MUL_Q15(a, VALUE(PX_YUV_FIRST))) >> 6);
    const int green = SATURATE(
        (luma + (MUL_Q15(a, VALUE(PX_YUV_GREEN_FIRST)) + MUL_Q15(b, VALUE(PX_YUV_GREEN_SECOND)))) >>
        6);
    const int third = SATURATE((luma + MUL_Q15(b, VALUE(PX_YUV_SECOND))) >> 6);
#if TARGET == PX_RGB_PLANES
    OUT(0, 0, i, first);
    OUT(1, 0, i, green);
    OUT(2, 0, i, third);
#elif TARGET == PX_RGB_565
    OUT16(0, 0, i, RGB565(first, green, third));
#else
    OUT(0, 0, i * TARGET, first);
    OUT(0, 0, i * TARGET + 1, green);
    OUT(0, 0, i * TARGET + 2, third);
#endif
#if TARGET == PX_RGB_32
    OUT(0, 0, i * TARGET + 3, 255);
#endif
}
