/* src/ops/demosaic/defects.h has the rule, and says why the border needs care. */
#pragma values 3
#pragma quads float 40
#if FLOATS
const float4 column = (float)(X & 65535) + (float4)(0.0f, 1.0f, 2.0f, 3.0f) * LANE_PIXELS;
#else
const int column = X;
#endif
#define OF_ROW(extreme, tap) extreme(extreme(IN16(0, tap, -2), IN16(0, tap, 2)), IN16(0, tap, 0))
const int has_above = Y > 1, has_below = Y + 2 < VALUE(PX_DEFECT_HEIGHT);
#define OF_ROWS(extreme)                                         \
    extreme(has_above ? OF_ROW(extreme, 0) : OF_ROW(extreme, 4), \
            has_below ? OF_ROW(extreme, 4) : OF_ROW(extreme, 0))

const NUMBER left = IF_ABOVE(column, 1, IN16(0, 2, -2), IN16(0, 2, 2));
const NUMBER right = IF_ABOVE(VALUE(PX_DEFECT_WIDTH) - 2, column, IN16(0, 2, 2), IN16(0, 2, -2));
const NUMBER own = IN16(0, 2, 0);
const NUMBER nearest =
    CLAMPED(own, min(OF_ROWS(min), min(left, right)), max(OF_ROWS(max), max(left, right)));
OUT16(0, 0, 0, IF_ABOVE(ABS(own - nearest), VALUE(PX_DEFECT_THRESHOLD), nearest, own));
