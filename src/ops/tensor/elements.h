/* Samples to tensor elements. */
#pragma once

#include "graph/builder.h"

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
/* How often the table of terms repeats each one, so that a vector can load it. */
enum { PX_TERM_LANES = 24 };
