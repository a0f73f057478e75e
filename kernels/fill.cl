#pragma values 1
#pragma quads int 0
OUT(0, 0, 0, VALUE(PX_FILL_LEVEL));
