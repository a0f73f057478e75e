/* Two output samples for each pixel. */
#pragma values 6
#pragma quads int 20
#define NEIGHBOUR(i) (Y & 1 ? IN(0, TAPS(0) - 1, i) : IN(0, 0, i))
#define COLUMN(i) (IN(0, TAPS(0) / 2, i) * (4 - weight) + NEIGHBOUR(i) * weight)
const int weight = Y & 1 ? VALUE(PX_FROM_BELOW) : VALUE(PX_FROM_ABOVE);
const int here = COLUMN(0);
OUT(0, 0, 0, (4 * here + (COLUMN(-1) - here) * VALUE(PX_FROM_LEFT) + VALUE(PX_EVEN_BIAS)) >> 4);
OUT(0, 0, 1, (4 * here + (COLUMN(1) - here) * VALUE(PX_FROM_RIGHT) + VALUE(PX_ODD_BIAS)) >> 4);
