/* The size and corner of FFmpeg's scale and crop, where they depend on the frame, as iw/2 does. */
#pragma once

#include "pixlane.h"

enum { PX_WIDTH, PX_HEIGHT, PX_LEFT, PX_TOP, PX_GEOMETRY_VALUES };

/* In the order of the values of force_original_aspect_ratio. */
typedef enum PxAspectRule { PX_ASPECT_FREE, PX_ASPECT_DECREASE, PX_ASPECT_INCREASE } PxAspectRule;

typedef struct PxSizeFormula {
    const char *part[PX_GEOMETRY_VALUES]; /* all NULL for none; only a crop has a corner */
    PxAspectRule aspect;
    uint32_t divisible_by; /* under an aspect rule; 1 or more */
} PxSizeFormula;

enum { PX_GEOMETRY_BYTES = 64 };

/* Refuses what would be wrong for any frame. */
pxl_status px_formula_check(const PxSizeFormula *formula);
/* Writes WxH or WxH+X+Y for a frame of that size. A side of 0 is to follow from the aspect. */
pxl_status px_formula_solve(const PxSizeFormula *formula, uint32_t width, uint32_t height,
                            char text[PX_GEOMETRY_BYTES]);
bool px_same_formula(const PxSizeFormula *a, const PxSizeFormula *b);
