#pragma quads int 0
OUT(0, 0, 0, IN(0, 0, 0));
