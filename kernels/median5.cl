/* With rows and columns sorted, the median lies on or beside the rising diagonal. */
#pragma quads float 185
#include "ranks.h"

#define SORTED_ROW(row, tap)                                                         \
    NUMBER row##0 = IN(0, tap, -2), row##1 = IN(0, tap, -1), row##2 = IN(0, tap, 0); \
    NUMBER row##3 = IN(0, tap, 1), row##4 = IN(0, tap, 2);                           \
    SORT5(row##0, row##1, row##2, row##3, row##4)

SORTED_ROW(a, 0);
SORTED_ROW(b, 1);
SORTED_ROW(c, 2);
SORTED_ROW(d, 3);
SORTED_ROW(e, 4);
SORT5(a0, b0, c0, d0, e0);
SORT5(a1, b1, c1, d1, e1);
SORT5(a2, b2, c2, d2, e2);
SORT5(a3, b3, c3, d3, e3);
SORT5(a4, b4, c4, d4, e4);
const NUMBER below = max(max(d0, c1), max(b2, a3)), above = min(min(e1, d2), min(c3, b4));
SORT5(e0, d1, c2, b3, a4);
OUT(0, 0, 0, MIDDLE(below, above, c2));
