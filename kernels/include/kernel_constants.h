/* Where each kernel finds its constants: indices into its node's shapes, values and tables. The C
 * code and the OpenCL files use the same names. The build reads this file too, so each name is
 * followed by " = " and a plain number. */
#pragma once

/* The bytes that a PX_ACCESS_ROW port has at least, where its kernel runs as quads. */
enum { PX_QUAD_LEAST_ROW = 20 };

/* ---- Planes ---- */

enum { PX_FILL_LEVEL = 0 };         /* the value */
enum { PX_MIRROR_LAST_COLUMN = 0 }; /* the value */
enum { PX_LOOKUP_LEVELS = 0 };      /* the table: 256 bytes */
enum { PX_BLEND_WEIGHTS = 0 };      /* the table: two for each output row, which sum to 256 */
enum { PX_LEVELS_FACTOR = 0, PX_LEVELS_BIAS = 1, PX_LEVELS_SHIFT = 2 }; /* the values */

/* ---- Colour ---- */

/* The shapes of yuv_to_rgb, which knows neither red from blue nor U from V. Its first channel
 * depends on the first chroma component, its third on the second. CROSSED exchanges the two
 * components as they are read. */
enum { PX_YUV_SOURCE = 0, PX_YUV_TARGET = 1, PX_YUV_CROSSED = 2 };
typedef enum PxYuvSource {
    PX_YUV_FULL_PLANES = 0,
    PX_YUV_HALF_PLANES = 1,
    PX_YUV_CHROMA_PAIRS = 2,
    PX_YUV_LUMA_FIRST = 3,
    PX_YUV_CHROMA_FIRST = 4
} PxYuvSource;
/* Each number is the bytes of a pixel in the first output. */
typedef enum PxRgbTarget {
    PX_RGB_PLANES = 1,
    PX_RGB_565 = 2,
    PX_RGB_24 = 3,
    PX_RGB_32 = 4
} PxRgbTarget;
/* The values of yuv_to_rgb. */
enum {
    PX_YUV_LUMA_GAIN = 0, /* Q7, at most 149 */
    PX_YUV_LUMA_BIAS = 1, /* Q6, subtracted */
    PX_YUV_FIRST = 2,     /* these four are Q13 */
    PX_YUV_GREEN_FIRST = 3,
    PX_YUV_GREEN_SECOND = 4,
    PX_YUV_SECOND = 5
};

/* The values of rgb_to_luma: three Q8 weights by channel, then the bias. */
enum { PX_LUMA_WEIGHTS = 0, PX_LUMA_BIAS = 3 };
/* The shape of pack_rgb565 and unpack_rgb565. A short green has 5 bits, below a spare top bit. */
enum { PX_RGB_WORD_BIG_ENDIAN = 0, PX_RGB_WORD_SHORT_GREEN = 1 };

/* The shape of rgb_to_chroma and average_chroma: whether two columns make one. */
enum { PX_SHAPE_HALVES = 0 };
/* The values of rgb_to_chroma: Q15 weights of blue and red, each less green. */
enum { PX_U_BLUE = 0, PX_U_RED = 1, PX_V_BLUE = 2, PX_V_RED = 3 };
/* The values of rematrix: three weights by port, then the bias. */
enum { PX_REMATRIX_WEIGHTS = 0, PX_REMATRIX_BIAS = 3 };
enum { PX_REMATRIX_SHIFT = 14 }; /* the fraction bits of those */
/* The values of double_chroma, in quarters: how much of its left neighbour an even column takes,
 * how much of its right one an odd column, and the same for rows. Then the rounding, in
 * sixteenths. */
enum {
    PX_FROM_LEFT = 0,
    PX_FROM_RIGHT = 1,
    PX_FROM_ABOVE = 2,
    PX_FROM_BELOW = 3,
    PX_EVEN_BIAS = 4,
    PX_ODD_BIAS = 5
};

/* ---- Resizing ---- */

enum { PX_RESIZE_TAPS = 0 };  /* the shape; even, and for resize_far 2 or a multiple of 8 */
enum { PX_RESIZE_SHIFT = 0 }; /* the value */
/* The tables. resize_rows has the weights alone, and the last is for vector code only: the
 * shuffles of resize_near, or each second weight of a two-tap resize_far, followed by shuffles if
 * each four outputs fit 32 samples. */
enum { PX_RESIZE_WEIGHTS = 0, PX_RESIZE_FIRST = 1, PX_RESIZE_LANES = 2 };

/* The values of pad: where the picture lies, and the level around it. */
enum { PX_PAD_LEFT = 0, PX_PAD_TOP = 1, PX_PAD_WIDTH = 2, PX_PAD_HEIGHT = 3, PX_PAD_FILL = 4 };
enum { PX_PAD_INSIDE = 0 }; /* the table: a byte for each column, 255 inside the picture */

/* ---- Warps ---- */

/* The values of warp. */
enum {
    PX_WARP_WIDTH = 0, /* of the source */
    PX_WARP_HEIGHT = 1,
    PX_WARP_CELLS_ACROSS = 2,
    PX_WARP_WEIGHT_MASK = 3, /* 63, or 0 for the nearest sample */
    PX_WARP_FILL = 4         /* a level for each port */
};
enum { PX_WARP_CELLS = 0, PX_WARP_LIST = 1 }; /* the tables: PxCells and PxPositions */

/* ---- Filters ---- */

enum { PX_BLUR_RADIUS = 0 };        /* the shape */
enum { PX_BLUR_CENTRE_WEIGHT = 0 }; /* the value, for vector code */
enum { PX_SHARPEN_AMOUNT = 0 };     /* the value: Q11 */
enum { PX_THRESHOLD_LEVEL = 0 };    /* the value */
enum { PX_DEINTERLACE_METHOD = 0 }; /* the shape */
/* The shapes of erode and dilate: the side of the window, and whether the greatest sample is wanted
 * or the least. */
enum { PX_EXTREME_SIZE = 0, PX_EXTREME_GREATEST = 1 };
/* The shape of sobel says whether it also applies a threshold. The value is then the level that
 * half of |gx| + |gy|, which is always even, must pass. */
enum { PX_SOBEL_MASKS = 0 };
enum { PX_SOBEL_HALF_LEVEL = 0 };
/* The values of overlay: the band of rows that holds the caption. */
enum { PX_OVERLAY_TOP = 0, PX_OVERLAY_ROWS = 1 };
enum { PX_CLEAR = 1 }; /* the level of the band's transparent samples; no caption uses it */

/* ---- Drawing ---- */

/* The tables of stencil: for each row, the offset of its mask; the masks, which are 255 under a box
 * and 0 elsewhere; and a row of ink, unless the node has a second input. */
enum { PX_STENCIL_ROWS = 0, PX_STENCIL_MASK = 1, PX_STENCIL_INK = 2 };
enum { PX_BLEND_TOP = 0, PX_BLEND_ROWS = 1 }; /* the values of blend: the rows of its band */
enum { PX_BLEND_MARKS = 0 }; /* its table, for vector code: the blocks that are not all clear */

/* ---- Deep samples and mosaics ---- */

enum { PX_MIPI_DEPTH = 0 }; /* the shape of pack_mipi */
/* The first value of a node that reads samples as they are held: their shift within a word. */
enum { PX_SAMPLE_SHIFT = 0 };

/* rescale gives bias + min(max(v - offset, 0), span) * (whole + (high << 16 | low) / 2^32),
 * rounded. Unless its first shape says that it scales, it gives just min(v, span). */
enum { PX_RESCALE_SCALES = 0, PX_RESCALE_BITS = 1 };
enum {
    PX_RESCALE_OFFSET = 1,
    PX_RESCALE_SPAN = 2,
    PX_RESCALE_WHOLE = 3,
    PX_RESCALE_HIGH = 4,
    PX_RESCALE_LOW = 5,
    PX_RESCALE_BIAS = 6
};

/* mosaic_levels: with d = min(max(v - black, 0) >> halves, limit), a sample becomes
 * min(d * whole + px_mul_q15(d, fraction), white). The limit keeps that sum within 16 bits.
 * There are four limits, wholes and fractions, one for each place in a cell: column + 2 * row. */
enum {
    PX_MOSAIC_BLACK = 1,
    PX_MOSAIC_WHITE = 2,
    PX_MOSAIC_LIMIT = 3,
    PX_MOSAIC_WHOLE = 7,
    PX_MOSAIC_FRACTION = 11,
    PX_MOSAIC_HALVES = 15 /* 1 where d would need 16 bits */
};

enum { PX_DEFECT_THRESHOLD = 0, PX_DEFECT_WIDTH = 1, PX_DEFECT_HEIGHT = 2 }; /* the values */
/* shading gives min(light * gain >> PX_SHADING_SHIFT, white). Both factors have 15 bits. */
enum { PX_SHADING_WHITE = 0 }; /* the value */
enum { PX_SHADING_SHIFT = 12 };

/* The shapes of demosaic, which interpolates and then applies the matrix and the curve, if any. */
enum { PX_DEMOSAIC_METHOD = 0, PX_DEMOSAIC_HAS_MATRIX = 1, PX_DEMOSAIC_HAS_CURVE = 2 };
typedef enum PxDemosaicMethod { PX_BILINEAR = 0, PX_MALVAR = 1, PX_HALF = 2 } PxDemosaicMethod;
/* Its values. */
enum {
    PX_DEMOSAIC_MATRIX = 0, /* nine, row by row; the sum >> PX_MATRIX_SHIFT is clamped to 16 bits */
    PX_CURVE_SLOPE = 9,
    PX_CURVE_BEND = 10,
    PX_DEMOSAIC_PHASE = 11
};
enum { PX_MATRIX_SHIFT = 11 };
enum { PX_DEMOSAIC_CURVE = 0 }; /* the table: a PxCurve */

/* ---- Measures and tensors ---- */

/* The values of histogram: the luma's size, at which the last tiles end. */
enum { PX_HISTOGRAM_WIDTH = 0, PX_HISTOGRAM_HEIGHT = 1 };
/* The values of changes, for code that would rather not read its table. */
enum { PX_CHANGES_THRESHOLD = 0, PX_CHANGES_WIDTH = 1 };
enum { PX_CHANGES_THRESHOLDS = 0 }; /* the table: one for each column, 255 past the width */
/* The values of background. The pull is minus the frame's share of the average, in Q15: 16 bits
 * hold -1, but not 1. */
enum { PX_BACKGROUND_THRESHOLD = 0, PX_BACKGROUND_PULL = 1 };
enum { PX_AVERAGE_BITS = 7 }; /* of the average's fraction, so that a difference fits 16 bits */

enum { PX_FLOAT_CHANNELS = 0 }; /* the shape of to_floats */
/* Its tables: 256 floats for each channel; each term for PX_TERM_LANES elements in a row. */
enum { PX_FLOAT_LEVELS = 0, PX_FLOAT_TERMS = 1 };
