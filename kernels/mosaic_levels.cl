/* Values: shift, black, white; four limits, wholes and fractions; whether to halve. */
#include "samples.h"

const int lower = Y & 1;
const int even_limit = lower ? VALUE(5) : VALUE(3), odd_limit = lower ? VALUE(6) : VALUE(4);
const int even_whole = lower ? VALUE(9) : VALUE(7), odd_whole = lower ? VALUE(10) : VALUE(8);
const int even_part = lower ? VALUE(13) : VALUE(11), odd_part = lower ? VALUE(14) : VALUE(12);
UNROLL
for (int i = 0; i < 4; i += 2) {
    const int even = clamp(((int)SAMPLE(i) - VALUE(1)) >> VALUE(15), 0, even_limit);
    const int odd = clamp(((int)SAMPLE(i + 1) - VALUE(1)) >> VALUE(15), 0, odd_limit);
    OUT16(0, 0, i, min(even * even_whole + MUL_Q15(even, even_part), VALUE(2)));
    OUT16(0, 0, i + 1, min(odd * odd_whole + MUL_Q15(odd, odd_part), VALUE(2)));
}
