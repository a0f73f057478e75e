/* One run, as changes.h describes it. */
#pragma values 2
int count = 0, sum = 0;
UNROLL
for (int byte = 0; byte < 8; byte++) {
    int flags = 0;
    UNROLL
    for (int bit = 0; bit < 8; bit++) {
        const int i = 8 * bit + byte;
        const int now = IN(0, 0, i), average = IN16(1, 0, i), watched = IN(2, 0, i);
        const int level = (average + (1 << PX_AVERAGE_BITS) / 2) >> PX_AVERAGE_BITS;
        const int changed = (ABS(now - level) > VALUE(PX_BACKGROUND_THRESHOLD)) & watched;
        count += changed;
        flags |= changed << bit;
        sum += now & watched;
        const int lead = average - (now << PX_AVERAGE_BITS);
        OUT16(0, 0, i, average + MUL_Q15(lead, VALUE(PX_BACKGROUND_PULL)));
    }
    OUT(2, 0, byte, flags);
}
OUT(1, 0, 0, count);
OUT16(3, 0, 0, sum);
