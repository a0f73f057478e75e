#pragma values 2
#pragma quads int 10
const bool inside = (uint)(Y - VALUE(PX_BLEND_TOP)) < (uint)VALUE(PX_BLEND_ROWS);
const int alpha = inside ? IN(2, 0, 0) : 0;
const int sum = IN(0, 0, 0) * (255 - alpha) + IN(1, 0, 0) * alpha + 128;
OUT(0, 0, 0, (sum + (sum >> 8)) >> 8);
