/* Sample i of the unit on port 0, in any packing. */
#if BITS(0) == 8
#define SAMPLE(i) IN(0, 0, i)
#elif BITS(0) == 16
#define SAMPLE(i) (IN16(0, 0, i) >> VALUE(PX_SAMPLE_SHIFT))
#elif BITS(0) == 10
#define SAMPLE(i) (IN(0, 0, i) << 2 | (IN(0, 0, 4) >> 2 * (i)&3))
#else
#define SAMPLE(i) (IN(0, 0, (i) + (i) / 2) << 4 | (IN(0, 0, (i) / 2 * 3 + 2) >> 4 * ((i)&1) & 15))
#endif
