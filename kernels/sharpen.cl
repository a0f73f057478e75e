#pragma values 1
#pragma quads float 22
#define COLUMN(i) (IN(0, 0, i) + 2 * IN(0, 1, i) + IN(0, 2, i))
const int amount = VALUE(PX_SHARPEN_AMOUNT);
const NUMBER sample = IN(0, 1, 0);
const NUMBER detail = (16 * sample - (COLUMN(-1) + 2 * COLUMN(0) + COLUMN(1))) * 8;
OUT(0, 0, 0, SATURATE(SHIFTED(8 * sample + LONG_MUL_Q15(detail, amount) + 4, 3)));
