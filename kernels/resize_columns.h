/* The horizontal pass of a resize, two taps at a time. PAIR_INDEX finds their weights
 * in a table of 32-bit pairs. */
const int shift = VALUE(0), first = TABLE(1, int, X);
int sum = 1 << (shift - 1);
for (int pair = 0; pair < SHAPE(0) / 2; pair++) {
    const int weights = TABLE(0, int, PAIR_INDEX(pair));
    sum += AT(0, 0, first + 2 * pair) * (short)weights +
           AT(0, 0, first + 2 * pair + 1) * (weights >> 16);
}
OUT(0, 0, 0, sum >> shift);
