#pragma values 1
OUT(0, 0, 0, AT(0, 0, VALUE(PX_MIRROR_LAST_COLUMN) - X));
