/* No float is computed here: a GPU's need not round to nearest. The shape counts the channels. */
UNROLL
for (int channel = 0; channel < SHAPE(0); channel++)
    OUT32(0, 0, channel, TABLE(0, uint, 256 * channel + IN(0, 0, channel)));
