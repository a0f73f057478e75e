/* No float is computed here: a GPU's need not round to nearest. */
#pragma tables 1
UNROLL
for (int channel = 0; channel < SHAPE(PX_FLOAT_CHANNELS); channel++)
    OUT32(0, 0, channel, TABLE(PX_FLOAT_LEVELS, uint, 256 * channel + IN(0, 0, channel)));
