#pragma values 1
#pragma quads float 8
#if FLOATS
/* The product has 30 bits, so the gain's two bytes are multiplied apart. */
const float4 gain = IN16(1, 0, 0) * 0.00390625f, high = floor(gain), light = IN16(0, 0, 0);
const float4 shaded = SHIFTED(light * high + floor(light * (gain - high)), PX_SHADING_SHIFT - 8);
#else
const int shaded = IN16(0, 0, 0) * IN16(1, 0, 0) >> PX_SHADING_SHIFT;
#endif
OUT16(0, 0, 0, min(shaded, (NUMBER)VALUE(PX_SHADING_WHITE)));
