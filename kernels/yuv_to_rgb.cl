/* Two pixels. The shapes and values are those of colour_kernels.h. */
#include "rgb565.h"
#define SOURCE SHAPE(0)
#define TARGET SHAPE(1)
#define CROSSED SHAPE(2)

#if SOURCE >= 3 /* packed 4:2:2 */
#define LUMA(i) IN(0, 0, 2 * i + (SOURCE == 4))
#define CHROMA(which, i) IN(0, 0, 2 * (which) + (SOURCE == 3))
#elif SOURCE == 2 /* chroma in pairs */
#define LUMA(i) IN(0, 0, i)
#define CHROMA(which, i) IN(1, 0, which)
#else
#define LUMA(i) IN(0, 0, i)
#define CHROMA(which, i) ((which) ? IN(2, 0, SOURCE ? 0 : i) : IN(1, 0, SOURCE ? 0 : i))
#endif

UNROLL for (int i = 0; i < 2; i++) {
    const int a = (CHROMA(CROSSED, i) - 128) * 256, b = (CHROMA(1 - CROSSED, i) - 128) * 256;
    const int luma = (LUMA(i) * VALUE(0) >> 1) - VALUE(1) + 32;
    const int first = SATURATE((luma + MUL_Q15(a, VALUE(2))) >> 6);
    const int green = SATURATE((luma + (MUL_Q15(a, VALUE(3)) + MUL_Q15(b, VALUE(4)))) >> 6);
    const int third = SATURATE((luma + MUL_Q15(b, VALUE(5))) >> 6);
#if TARGET == 1
    OUT(0, 0, i, first);
    OUT(1, 0, i, green);
    OUT(2, 0, i, third);
#elif TARGET == 2
    OUT16(0, 0, i, RGB565(first, green, third));
#else
    OUT(0, 0, i * TARGET, first);
    OUT(0, 0, i * TARGET + 1, green);
    OUT(0, 0, i * TARGET + 2, third);
#endif
#if TARGET == 4
    OUT(0, 0, i * TARGET + 3, 255);
#endif
}
