/* Columns first, so that the pixels of a wide work-item share their sums. The weights, from the
 * centre outwards, are the bytes of one constant. */
#define RADIUS SHAPE(PX_BLUR_RADIUS)
#define WEIGHT(distance) \
    ((RADIUS == 1 ? 0x0102 : RADIUS == 2 ? 0x010406 : 0x02070e12) >> 8 * (distance)&255)
#define PAIR(distance, i) \
    (WEIGHT(distance) * (IN(0, RADIUS - distance, i) + IN(0, RADIUS + distance, i)))
int sum = 1 << (4 * RADIUS - 1);
UNROLL for (int i = -RADIUS; i <= RADIUS; i++) {
    int column = WEIGHT(0) * IN(0, RADIUS, i) + PAIR(1, i);
#if RADIUS > 1
    column += PAIR(2, i);
#endif
#if RADIUS > 2
    column += PAIR(3, i);
#endif
    sum += WEIGHT(ABS(i)) * column;
}
OUT(0, 0, 0, sum >> 4 * RADIUS);
