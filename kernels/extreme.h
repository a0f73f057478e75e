/* The shapes are the side of the window, and whether the greatest sample is wanted or the least. */
#if SHAPE(1)
#define EXTREME(a, b) max(a, b)
#else
#define EXTREME(a, b) min(a, b)
#endif
