/* Warps with their exact geometry, worked out in double precision with the C library. Nothing here
 * uses the library's own formulas. */
#pragma once

#include "support/support.h"

typedef struct Point {
    double x, y;
} Point;

typedef struct Example {
    const char *stages;
    uint32_t width, height; /* of the input */
    /* From the output to the input. The first pixel's centre is (0.5, 0.5) in both. */
    Point (*source)(Point at);
} Example;

enum { EXAMPLE_COUNT = 11 };
extern const Example examples[EXAMPLE_COUNT];

/* Options that supply the maps which the examples name. */
pxl_pipeline_options with_maps(pxl_backend backend);

enum { NPY_HEADER_BYTES = 128 };
/* The header that numpy.save writes for float32 of this shape, such as "(4, 3, 2)". */
void write_npy_header(uint8_t file[NPY_HEADER_BYTES], const char *shape);
