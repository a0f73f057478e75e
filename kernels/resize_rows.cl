const int shift = VALUE(0);
int sum = 1 << (shift - 1);
#if TAPS(0) <= 16
UNROLL
#endif
for (int tap = 0; tap < TAPS(0); tap++) {
    sum += IN(0, tap, 0) * TABLE(0, short, tap + TAPS(0) * Y);
}
OUT(0, 0, 0, sum >> shift);
