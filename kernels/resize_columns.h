/* The horizontal pass of a resize, two taps at a time. PAIR_INDEX finds their weights
 * in a table of 32-bit pairs. */
#pragma values 1
#pragma tables 2
const int shift = VALUE(PX_RESIZE_SHIFT), first = TABLE(PX_RESIZE_FIRST, int, X);
int sum = 1 << (shift - 1);
for (int pair = 0; pair < SHAPE(PX_RESIZE_TAPS) / 2; pair++) {
    const int weights = TABLE(PX_RESIZE_WEIGHTS, int, PAIR_INDEX(pair));
    sum += AT(0, 0, first + 2 * pair) * (short)weights +
           AT(0, 0, first + 2 * pair + 1) * (weights >> 16);
}
OUT(0, 0, 0, sum >> shift);
