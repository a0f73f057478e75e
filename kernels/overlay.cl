#pragma values 2
#pragma quads int 3
const int ink = Y >= VALUE(PX_OVERLAY_TOP) && Y < VALUE(PX_OVERLAY_TOP) + VALUE(PX_OVERLAY_ROWS)
                    ? IN(1, 0, 0)
                    : PX_CLEAR;
OUT(0, 0, 0, ink == PX_CLEAR ? IN(0, 0, 0) : ink);
