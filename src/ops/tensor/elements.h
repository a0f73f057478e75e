/* Samples to tensor elements. */
#pragma once

#include "ops/builder.h"

/* Level v stands for the real number slope * v + base. */
typedef struct PxLine {
    double slope, base;
} PxLine;

/* Floats by one line, or by `three` that take turns along a row. */
PxView px_to_floats(PxGraph *graph, PxView view, const PxLine *lines, bool three);
/* Rounded, halves up, and clamped to the 256 integers from `lowest` on. */
PxView px_to_integers(PxGraph *graph, PxView view, PxLine line, int32_t lowest);

/* A line is held as a coarse and a fine part, each of which is exact in single precision for every
 * level. Only their sum rounds, so vectors that compute it and code that reads it from a table get
 * the same bits. The table serves GPUs, whose floats need not round to nearest. */
enum { PX_COARSE_SLOPE, PX_COARSE_BASE, PX_FINE_SLOPE, PX_FINE_BASE, PX_TERMS };
/* A to_floats node's tables: 256 floats for each channel; each term for PX_TERM_LANES elements in a
 * row. Its one shape is the number of channels. */
enum { PX_FLOAT_LEVELS, PX_FLOAT_TERMS };
enum { PX_TERM_LANES = 24 };
