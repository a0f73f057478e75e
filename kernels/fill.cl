#pragma values 1
OUT(0, 0, 0, VALUE(PX_FILL_LEVEL));
