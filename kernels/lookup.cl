#pragma tables 1
#pragma quads int 2
OUT(0, 0, 0, TABLE(PX_LOOKUP_LEVELS, uchar, IN(0, 0, 0)));
