#pragma values 12
#pragma tables 1
#define AVERAGE(a, b) (((a) + (b) + 1) >> 1)
#define LIGHT(down, across) IN16(0, TAPS(0) / 2 + (down), across)

/* `own` is the colour that shares the pixel's row with green, and `absent` the other. */
#if SHAPE(PX_DEMOSAIC_METHOD) == PX_HALF
const int blue_row = VALUE(PX_DEMOSAIC_PHASE) >> 1, odd = (VALUE(PX_DEMOSAIC_PHASE) ^ blue_row) & 1;
const int top_left = IN16(0, 0, 0), top_right = IN16(0, 0, 1);
const int bottom_left = IN16(0, 1, 0), bottom_right = IN16(0, 1, 1);
const int own = odd ? top_right : top_left, absent = odd ? bottom_left : bottom_right;
const int green = odd ? AVERAGE(top_left, bottom_right) : AVERAGE(top_right, bottom_left);
#else
const int blue_row = (Y ^ VALUE(PX_DEMOSAIC_PHASE) >> 1) & 1,
          at_green = (X ^ VALUE(PX_DEMOSAIC_PHASE) ^ blue_row) & 1;
const int centre = LIGHT(0, 0);
const int across = AVERAGE(LIGHT(0, -1), LIGHT(0, 1)), down = AVERAGE(LIGHT(-1, 0), LIGHT(1, 0));
const int corners =
    AVERAGE(AVERAGE(LIGHT(-1, -1), LIGHT(1, -1)), AVERAGE(LIGHT(-1, 1), LIGHT(1, 1)));
int own = at_green ? across : centre, absent = at_green ? down : corners;
int green = at_green ? centre : AVERAGE(across, down);
#endif

#if SHAPE(PX_DEMOSAIC_METHOD) == PX_MALVAR
const int far_across = AVERAGE(LIGHT(0, -2), LIGHT(0, 2));
const int far_down = AVERAGE(LIGHT(-2, 0), LIGHT(2, 0));
const int excess = centre - (at_green ? corners : AVERAGE(far_across, far_down));
const int own_rest = AVERAGE(centre, far_down) - far_across;
const int absent_rest = at_green ? AVERAGE(centre, far_across) - far_down : excess;
own = clamp(own + (at_green ? (excess >> 1) + (own_rest >> 2) : 0), 0, 32767);
green = clamp(green + (at_green ? 0 : excess >> 1), 0, 32767);
absent = clamp(absent + (excess >> 1) + (absent_rest >> 2), 0, 32767);
#endif
const int red = blue_row ? absent : own, blue = blue_row ? own : absent;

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
