#pragma values 1
#pragma tables 1
#pragma quads int 2 + 3 * SHAPE(PX_RESIZE_TAPS)
const int shift = VALUE(PX_RESIZE_SHIFT);
int sum = 1 << (shift - 1);
#if TAPS(0) <= 16
UNROLL
#endif
for (int tap = 0; tap < TAPS(0); tap++) {
    sum += IN(0, tap, 0) * TABLE(PX_RESIZE_WEIGHTS, short, tap + TAPS(0) * Y);
}
OUT(0, 0, 0, sum >> shift);
