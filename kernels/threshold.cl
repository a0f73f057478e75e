#pragma values 1
#pragma quads int 4
OUT(0, 0, 0, IN(0, 0, 0) > VALUE(PX_THRESHOLD_LEVEL) ? 255 : 0);
