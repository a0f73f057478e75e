/* One run, as changes.h describes it. */
#pragma values 2
const int columns = VALUE(PX_CHANGES_WIDTH) - X * (BITS(0) / 8);
int changed = 0;
UNROLL
for (int i = 0; i < BITS(0) / 8; i++) {
    const int now = IN(0, 0, i);
    changed += i < columns && ABS(now - IN(1, 0, i)) > VALUE(PX_CHANGES_THRESHOLD);
    OUT(0, 0, i, now);
}
OUT(1, 0, 0, changed);
