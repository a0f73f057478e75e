#pragma values 4
#pragma quads float 7
const NUMBER sum = IN(0, 0, 0) * VALUE(PX_LUMA_WEIGHTS) + IN(1, 0, 0) * VALUE(PX_LUMA_WEIGHTS + 1) +
                   IN(2, 0, 0) * VALUE(PX_LUMA_WEIGHTS + 2);
OUT(0, 0, 0, SHIFTED(sum + VALUE(PX_LUMA_BIAS), 8));
