#pragma values 12
#pragma tables 1
#pragma quads float 42 + 10 * SHAPE(PX_DEMOSAIC_METHOD) + 55 * SHAPE(PX_DEMOSAIC_HAS_MATRIX) + \
    150 * SHAPE(PX_DEMOSAIC_HAS_CURVE)
#define AVERAGE(a, b) SHIFTED((a) + (b) + 1, 1)
#define LIGHT(down, across) IN16(0, TAPS(0) / 2 + (down), across)

/* `own` is the colour that shares the pixel's row with green, and `absent` the other. */
#if SHAPE(PX_DEMOSAIC_METHOD) == PX_HALF
const int blue_row = VALUE(PX_DEMOSAIC_PHASE) >> 1, odd = (VALUE(PX_DEMOSAIC_PHASE) ^ blue_row) & 1;
const NUMBER top_left = IN16(0, 0, 0), top_right = IN16(0, 0, 1);
const NUMBER bottom_left = IN16(0, 1, 0), bottom_right = IN16(0, 1, 1);
const NUMBER own = odd ? top_right : top_left, absent = odd ? bottom_left : bottom_right;
const NUMBER green = AVERAGE(odd ? top_left : top_right, odd ? bottom_right : bottom_left);
#else
const int blue_row = (Y ^ VALUE(PX_DEMOSAIC_PHASE) >> 1) & 1,
          at_green = (X ^ VALUE(PX_DEMOSAIC_PHASE) ^ blue_row) & 1;
#if FLOATS && LANE_PIXELS % 2
const float this_lane = (float)at_green, next_lane = 1.0f - this_lane;
const float4 greens = (float4)(this_lane, next_lane, this_lane, next_lane);
#define AT_GREEN(yes, no) IF_ABOVE(greens, 0, yes, no)
#else
#define AT_GREEN(yes, no) (at_green ? (NUMBER)(yes) : (NUMBER)(no))
#endif
const NUMBER centre = LIGHT(0, 0);
const NUMBER across = AVERAGE(LIGHT(0, -1), LIGHT(0, 1)), down = AVERAGE(LIGHT(-1, 0), LIGHT(1, 0));
const NUMBER corners =
    AVERAGE(AVERAGE(LIGHT(-1, -1), LIGHT(1, -1)), AVERAGE(LIGHT(-1, 1), LIGHT(1, 1)));
NUMBER own = AT_GREEN(across, centre), absent = AT_GREEN(down, corners);
NUMBER green = AT_GREEN(centre, AVERAGE(across, down));
#endif

#if SHAPE(PX_DEMOSAIC_METHOD) == PX_MALVAR
const NUMBER far_across = AVERAGE(LIGHT(0, -2), LIGHT(0, 2));
const NUMBER far_down = AVERAGE(LIGHT(-2, 0), LIGHT(2, 0));
const NUMBER excess = centre - AT_GREEN(corners, AVERAGE(far_across, far_down));
const NUMBER own_rest = AVERAGE(centre, far_down) - far_across;
const NUMBER absent_rest = AT_GREEN(AVERAGE(centre, far_across) - far_down, excess);
own = CLAMPED(own + AT_GREEN(SHIFTED(excess, 1) + SHIFTED(own_rest, 2), 0), 0, 32767);
green = CLAMPED(green + AT_GREEN(0, SHIFTED(excess, 1)), 0, 32767);
absent = CLAMPED(absent + SHIFTED(excess, 1) + SHIFTED(absent_rest, 2), 0, 32767);
#endif
const NUMBER red = blue_row ? absent : own, blue = blue_row ? own : absent;

#if FLOATS
#include "develop_floats.h"
#else
#include "develop_ints.h"
#endif
