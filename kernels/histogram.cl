/* One tile, as histogram.h describes it. The values are the luma's width and height. */
const int columns = min(VALUE(0) - X * (BITS(0) / 8), BITS(0) / 8);
const int rows = min(VALUE(1) - Y * TAPS(0), TAPS(0));
ushort bins[256];
for (int bin = 0; bin < 256; bin++)
    bins[bin] = 0;
for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++)
        bins[IN(0, row, column)]++;
for (int bin = 0; bin < 256; bin++)
    OUT16(0, 0, bin, bins[bin]);
