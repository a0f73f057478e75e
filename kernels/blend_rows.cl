#pragma tables 1
const int upper = TABLE(PX_BLEND_WEIGHTS, short, 2 * Y),
          lower = TABLE(PX_BLEND_WEIGHTS, short, 2 * Y + 1);
OUT(0, 0, 0, (IN(0, 0, 0) * upper + IN(0, 1, 0) * lower + 128) >> 8);
