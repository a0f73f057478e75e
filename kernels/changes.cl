/* One run, as changes.h describes it. */
#pragma values 2
const int columns = VALUE(PX_CHANGES_WIDTH) - X * (BITS(0) / 8);
int count = 0;
UNROLL
for (int byte = 0; byte < 8; byte++) {
    int flags = 0;
    UNROLL
    for (int bit = 0; bit < 8; bit++) {
        const int i = 8 * bit + byte, now = IN(0, 0, i);
        const int changed = (i < columns) & (ABS(now - IN(1, 0, i)) > VALUE(PX_CHANGES_THRESHOLD));
        count += changed;
        flags |= changed << bit;
        OUT(0, 0, i, now);
    }
    OUT(2, 0, byte, flags);
}
OUT(1, 0, 0, count);
