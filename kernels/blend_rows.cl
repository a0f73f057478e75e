#pragma tables 1
#pragma quads float 10
const int upper = TABLE(PX_BLEND_WEIGHTS, short, 2 * Y),
          lower = TABLE(PX_BLEND_WEIGHTS, short, 2 * Y + 1);
OUT(0, 0, 0, SHIFTED(IN(0, 0, 0) * upper + 128 + IN(0, 1, 0) * lower, 8));
