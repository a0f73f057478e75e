#if SHAPE(PX_EXTREME_GREATEST)
#define EXTREME(a, b) max(a, b)
#else
#define EXTREME(a, b) min(a, b)
#endif
