/* Two output samples for each pixel. The values are those of colour_kernels.h. */
#define NEIGHBOUR(i) (Y & 1 ? IN(0, TAPS(0) - 1, i) : IN(0, 0, i))
#define COLUMN(i) (IN(0, TAPS(0) / 2, i) * (4 - weight) + NEIGHBOUR(i) * weight)
const int weight = Y & 1 ? VALUE(3) : VALUE(2);
const int here = COLUMN(0);
OUT(0, 0, 0, (4 * here + (COLUMN(-1) - here) * VALUE(0) + VALUE(4)) >> 4);
OUT(0, 0, 1, (4 * here + (COLUMN(1) - here) * VALUE(1) + VALUE(5)) >> 4);
