/* The horizontal pass of a resize, two taps at a time. PAIR_INDEX finds their weights
 * in a table of 32-bit pairs. */
#pragma values 1
#pragma tables 2
const int shift = VALUE(PX_RESIZE_SHIFT), first = TABLE(PX_RESIZE_FIRST, int, X);
int sum = 1 << (shift - 1);
for (int pair = 0; pair < SHAPE(PX_RESIZE_TAPS) / 2; pair++) {
    const short2 weights = TABLE(PX_RESIZE_WEIGHTS, short2, PAIR_INDEX(pair));
#if QUADS && SHAPE(PX_RESIZE_TAPS) <= PX_QUAD_LEAST_ROW
    /* Taps leave the row only if there are more of them than it has samples. */
    const uchar2 samples = vload2(pair, WHOLE_ROW(0) + first);
    sum += samples.x * weights.x + samples.y * weights.y;
#else
    sum += AT(0, 0, first + 2 * pair) * weights.x + AT(0, 0, first + 2 * pair + 1) * weights.y;
#endif
}
OUT(0, 0, 0, sum >> shift);
