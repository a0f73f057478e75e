/* One tile, as histogram.h describes it. */
#pragma values 2
const int columns = min(VALUE(PX_HISTOGRAM_WIDTH) - X * (BITS(0) / 8), BITS(0) / 8);
const int rows = min(VALUE(PX_HISTOGRAM_HEIGHT) - Y * TAPS(0), TAPS(0));
ushort bins[256];
for (int bin = 0; bin < 256; bin++)
    bins[bin] = 0;
for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++)
        bins[IN(0, row, column)]++;
for (int bin = 0; bin < 256; bin++)
    OUT16(0, 0, bin, bins[bin]);
