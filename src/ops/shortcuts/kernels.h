/* The constants of the shortcuts' kernels, other than those of steps.h. */
#pragma once

#include <stdint.h>

/* The shape of box. Its port says the rest: a cell is bits / 8 pixels wide, and its middle `taps`
 * columns are averaged, after as many rows. */
enum { PX_BOX_PIXEL_BYTES };
enum { PX_BOX_LEAST_BYTES = 32 }; /* in a row of its result */

/* The shape of packed_chroma and merge_422: which byte of each two is chroma. packed_chroma has one
 * output for pairs, or one for each component. */
enum { PX_CHROMA_BYTE };

/* packed_rgb_to_luma and packed_rgb_to_chroma have the constants of the kernels for planes, with
 * "red" meaning a pixel's first byte and "blue" its third. This shape follows PX_SHAPE_HALVES. */
enum { PX_RGB_PIXEL_BYTES = 1 };

/* mix_rows has the constants of resize_rows, and this table with an entry for each row. */
enum { PX_ROW_MIXES = 1, PX_MOST_MIXED_ROWS = 8 };

typedef struct PxRowMix {
    uint8_t weights[PX_MOST_MIXED_ROWS];
    int16_t factor; /* Q15, to divide by the weights' sum; 0 if the row needs resize_rows */
} PxRowMix;
