#pragma values 1
#pragma quads int 4
OUT(0, 0, 0, AT(0, 0, VALUE(PX_MIRROR_LAST_COLUMN) - X));
