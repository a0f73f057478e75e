/* The end of demosaic.cl on floats. Its products have 30 bits, so one factor of each is split at
 * 7 bits into a `high` whole number and a `low` fraction. */
#if SHAPE(PX_DEMOSAIC_HAS_MATRIX)
/* A high weight is within 161, so the sum of three products is under 2^24. */
#define MIX(plain, r, g, b)                                                                     \
    const float4 weights = (float4)((float)r, (float)g, (float)b, (float)b) * 0.0078125f;       \
    const float4 high = floor(weights), low = weights - high;                                   \
    const float4 carry = floor(red * low.x + green * low.y + blue * low.z);                     \
    const float4 light = CLAMPED(                                                               \
        SHIFTED(carry + red * high.x + green * high.y + blue * high.z, PX_MATRIX_SHIFT - 7), 0, \
        65535);
#else
#define MIX(plain, r, g, b) const float4 light = plain;
#endif

#if SHAPE(PX_DEMOSAIC_HAS_CURVE)
/* The exponent of twice the light is 143 less its octave. Setting that exponent's low four bits
 * moves the light to the top octave. */
#define TIMES_S(k) SHIFTED(s_high *k + floor(s_low * k + 128.0f), 8)
#define CURVE(first)                                                   \
    (float4)((float)TABLE(PX_DEMOSAIC_CURVE, uchar, first + octave.x), \
             (float)TABLE(PX_DEMOSAIC_CURVE, uchar, first + octave.y), \
             (float)TABLE(PX_DEMOSAIC_CURVE, uchar, first + octave.z), \
             (float)TABLE(PX_DEMOSAIC_CURVE, uchar, first + octave.w))
#define PUT_LEVEL(output)                                                                     \
    const int4 bits = as_int4(max(light + light, (float4)2)), octave = 143 - (bits >> 23);    \
    const float4 s = as_float4(bits | 15 << 23) * 0.00390625f - 512.0f;                       \
    const float4 s_high = floor(s), s_low = s - s_high;                                       \
    const float4 slope = TIMES_S((float)VALUE(PX_CURVE_BEND)) + (float)VALUE(PX_CURVE_SLOPE); \
    const float4 level = CURVE(0) - SHIFTED(TIMES_S(slope) * CURVE(16) + 8192.0f, 14);        \
    OUT(output, 0, 0, IF_ABOVE(light, 0, level, 0));
#else
#define DROPPED_BITS (7 + SHAPE(PX_DEMOSAIC_HAS_MATRIX))
#define PUT_LEVEL(output) \
    OUT(output, 0, 0, min(SHIFTED(light + (1 << (DROPPED_BITS - 1)), DROPPED_BITS), (float4)255));
#endif

#define CHANNEL(output, plain, r, g, b) \
    { MIX(plain, VALUE(r), VALUE(g), VALUE(b)) PUT_LEVEL(output) }
CHANNEL(0, red, PX_DEMOSAIC_MATRIX, PX_DEMOSAIC_MATRIX + 1, PX_DEMOSAIC_MATRIX + 2)
CHANNEL(1, green, PX_DEMOSAIC_MATRIX + 3, PX_DEMOSAIC_MATRIX + 4, PX_DEMOSAIC_MATRIX + 5)
CHANNEL(2, blue, PX_DEMOSAIC_MATRIX + 6, PX_DEMOSAIC_MATRIX + 7, PX_DEMOSAIC_MATRIX + 8)
