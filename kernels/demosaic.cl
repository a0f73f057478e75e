/* Shapes: bilinear, malvar or half; whether there is a matrix; whether there is a curve.
 * Values: the matrix, the curve's slope and bend, and the phase. */
#define AVERAGE(a, b) (((a) + (b) + 1) >> 1)
#define LIGHT(down, across) IN16(0, TAPS(0) / 2 + (down), across)

/* `own` is the colour that shares the pixel's row with green, and `absent` the other. */
#if SHAPE(0) == 2
const int blue_row = VALUE(11) >> 1, odd = (VALUE(11) ^ blue_row) & 1;
const int top_left = IN16(0, 0, 0), top_right = IN16(0, 0, 1);
const int bottom_left = IN16(0, 1, 0), bottom_right = IN16(0, 1, 1);
const int own = odd ? top_right : top_left, absent = odd ? bottom_left : bottom_right;
const int green = odd ? AVERAGE(top_left, bottom_right) : AVERAGE(top_right, bottom_left);
#else
const int blue_row = (Y ^ VALUE(11) >> 1) & 1, at_green = (X ^ VALUE(11) ^ blue_row) & 1;
const int centre = LIGHT(0, 0);
const int across = AVERAGE(LIGHT(0, -1), LIGHT(0, 1)), down = AVERAGE(LIGHT(-1, 0), LIGHT(1, 0));
const int corners =
    AVERAGE(AVERAGE(LIGHT(-1, -1), LIGHT(1, -1)), AVERAGE(LIGHT(-1, 1), LIGHT(1, 1)));
int own = at_green ? across : centre, absent = at_green ? down : corners;
int green = at_green ? centre : AVERAGE(across, down);
#endif

#if SHAPE(0) == 1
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

#if SHAPE(1)
#define MIX(plain, r, g, b) clamp((red * (r) + green * (g) + blue * (b)) >> 11, 0, 65535)
#else
#define MIX(plain, r, g, b) plain
#endif
int light = MIX(red, VALUE(0), VALUE(1), VALUE(2));
int next_light = MIX(green, VALUE(3), VALUE(4), VALUE(5));
const int last_light = MIX(blue, VALUE(6), VALUE(7), VALUE(8));

/* The channels take turns, so that a lean kernel holds the curve once. */
int red_level = 0, green_level = 0, blue_level = 0;
UNROLL
for (int channel = 0; channel < 3; channel++) {
    red_level = green_level;
    green_level = blue_level;
#if SHAPE(2)
    const int zeros = clz(light | 1), s = (int)((uint)light << zeros) >> 16;
    const int share = MUL_Q15(s, VALUE(9) + MUL_Q15(s, VALUE(10)));
    const int drop = (share * (int)TABLE(0, uchar, zeros) + 8192) >> 14;
    const int level = (int)TABLE(0, uchar, zeros - 16) - drop;
    blue_level = light == 0 ? 0 : level;
#else
    blue_level = min((light + (64 << SHAPE(1))) >> (7 + SHAPE(1)), 255);
#endif
    light = next_light;
    next_light = last_light;
}
OUT(0, 0, 0, red_level);
OUT(1, 0, 0, green_level);
OUT(2, 0, 0, blue_level);
