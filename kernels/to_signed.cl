#pragma quads int 1
OUT(0, 0, 0, IN(0, 0, 0) ^ 128);
