/* Two output rows, whose windows share input rows b and c. */
#pragma quads float 42
#include "ranks.h"

#define SORTED_ROW(row, tap)                                                        \
    NUMBER row##0 = IN(0, tap, -1), row##1 = IN(0, tap, 0), row##2 = IN(0, tap, 1); \
    SORT3(row##0, row##1, row##2)

SORTED_ROW(a, 0);
SORTED_ROW(b, 1);
SORTED_ROW(c, 2);
SORTED_ROW(d, 3);
const NUMBER low = max(b0, c0), high = min(b2, c2);
OUT(0, 0, 0, MIDDLE(max(low, a0), min(high, a2), MIDDLE(b1, c1, a1)));
OUT(0, 1, 0, MIDDLE(max(low, d0), min(high, d2), MIDDLE(b1, c1, d1)));
