/* Columns first, so that the pixels of a wide work-item share their sums. The weights, from the
 * centre outwards, are the bytes of one constant. */
#pragma quads float 3 + 4 * SHAPE(PX_BLUR_RADIUS)
#define RADIUS SHAPE(PX_BLUR_RADIUS)
#define WEIGHT(distance) \
    ((RADIUS == 1 ? 0x0102 : RADIUS == 2 ? 0x010406 : 0x02070e12) >> 8 * (distance)&255)
#if RADIUS == 1
#define WEIGH(centre, first, second, third) (WEIGHT(0) * centre + (first))
#elif RADIUS == 2
#define WEIGH(centre, first, second, third) (WEIGHT(0) * centre + (WEIGHT(1) * (first) + (second)))
#else
#define WEIGH(centre, first, second, third) \
    (WEIGHT(0) * centre + WEIGHT(1) * (first) + WEIGHT(2) * (second) + WEIGHT(3) * (third))
#endif
#define PAIR(distance, i) IN(0, RADIUS - distance, i) + IN(0, RADIUS + distance, i)
#define COLUMN(i) WEIGH(IN(0, RADIUS, i), PAIR(1, i), PAIR(2, i), PAIR(3, i))
NUMBER sum = 1 << (4 * RADIUS - 1);
#if FLOATS
sum += WEIGH(COLUMN(0), COLUMN(-1) + COLUMN(1), COLUMN(-2) + COLUMN(2), COLUMN(-3) + COLUMN(3));
#else
UNROLL for (int i = -RADIUS; i <= RADIUS; i++) sum += WEIGHT(ABS(i)) * COLUMN(i);
#endif
OUT(0, 0, 0, SHIFTED(sum, 4 * RADIUS));
