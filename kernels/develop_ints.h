/* The end of demosaic.cl on integers: the matrix and the curve. */
#if SHAPE(PX_DEMOSAIC_HAS_MATRIX)
#define MIX(plain, r, g, b) \
    clamp((red * (r) + green * (g) + blue * (b)) >> PX_MATRIX_SHIFT, 0, 65535)
#else
#define MIX(plain, r, g, b) plain
#endif
int light = MIX(red, VALUE(PX_DEMOSAIC_MATRIX), VALUE(PX_DEMOSAIC_MATRIX + 1),
                VALUE(PX_DEMOSAIC_MATRIX + 2));
int next_light = MIX(green, VALUE(PX_DEMOSAIC_MATRIX + 3), VALUE(PX_DEMOSAIC_MATRIX + 4),
                     VALUE(PX_DEMOSAIC_MATRIX + 5));
const int last_light = MIX(blue, VALUE(PX_DEMOSAIC_MATRIX + 6), VALUE(PX_DEMOSAIC_MATRIX + 7),
                           VALUE(PX_DEMOSAIC_MATRIX + 8));

/* The channels take turns, so that a lean kernel holds the curve once. */
int red_level = 0, green_level = 0, blue_level = 0;
UNROLL
for (int channel = 0; channel < 3; channel++) {
    red_level = green_level;
    green_level = blue_level;
#if SHAPE(PX_DEMOSAIC_HAS_CURVE)
    const int zeros = clz(light | 1), s = (int)((uint)light << zeros) >> 16;
    const int share = MUL_Q15(s, VALUE(PX_CURVE_SLOPE) + MUL_Q15(s, VALUE(PX_CURVE_BEND)));
    const int drop = (share * (int)TABLE(PX_DEMOSAIC_CURVE, uchar, zeros) + 8192) >> 14;
    const int level = (int)TABLE(PX_DEMOSAIC_CURVE, uchar, zeros - 16) - drop;
    blue_level = light == 0 ? 0 : level;
#else
    blue_level =
        min((light + (64 << SHAPE(PX_DEMOSAIC_HAS_MATRIX))) >> (7 + SHAPE(PX_DEMOSAIC_HAS_MATRIX)),
            255);
#endif
    light = next_light;
    next_light = last_light;
}
OUT(0, 0, 0, red_level);
OUT(1, 0, 0, green_level);
OUT(2, 0, 0, blue_level);
