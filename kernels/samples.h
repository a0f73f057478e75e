/* Sample i of the unit on port 0, in any packing. */
#if FLOATS
#define FIELD(v, at, bits) (SHIFTED(v, at) - SHIFTED(v, (at) + bits) * (1 << bits))
#else
#define FIELD(v, at, bits) ((v) >> (at) & ((1 << bits) - 1))
#endif
#if BITS(0) == 8
#define SAMPLE(i) IN(0, 0, i)
#elif BITS(0) == 16
#define SAMPLE(i) SHIFTED(IN16(0, 0, i), VALUE(PX_SAMPLE_SHIFT))
#elif BITS(0) == 10
#define SAMPLE(i) (IN(0, 0, i) * 4 + FIELD(IN(0, 0, 4), 2 * (i), 2))
#else
#define SAMPLE(i) (IN(0, 0, (i) + (i) / 2) * 16 + FIELD(IN(0, 0, (i) / 2 * 3 + 2), 4 * ((i)&1), 4))
#endif
