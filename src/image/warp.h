/* The exact geometry of a warp: where in its source each point of its result comes from. Positions
 * are continuous, with the first pixel's centre at (0.5, 0.5). */
#pragma once

#include "pixlane.h"

typedef struct PxPoint {
    double x, y;
} PxPoint;

/* OpenCV's order. A fisheye has only four, which are all radial. */
enum { PX_K1, PX_K2, PX_P1, PX_P2, PX_K3, PX_K4, PX_K5, PX_K6, PX_S1, PX_S2, PX_S3, PX_S4 };
enum { PX_FISHEYE_TERMS = 4, PX_LENS_TERMS = 12 };

typedef struct PxLens {
    bool fisheye;
    PxPoint focal, centre;
    double skew;
    double k[PX_LENS_TERMS];
    /* px_lens_aim sets these. */
    PxPoint per_pixel; /* focal lengths for each pixel of the result */
    double reach;      /* the squared radius, in focal lengths, past which nothing is seen */
} PxLens;

/* A source position for each pixel, with the first pixel's centre at (0, 0). */
typedef struct PxMap {
    const uint8_t *floats; /* x and y, row by row, with any alignment and no NaN */
    uint32_t width, height;
    const char *file;
} PxMap;

typedef enum PxWarpKind { PX_WARP_NONE, PX_WARP_LENS, PX_WARP_PERSPECTIVE, PX_WARP_MAP } PxWarpKind;

typedef struct PxWarp {
    PxWarpKind kind;
    union {
        PxLens lens;
        double matrix[3][3]; /* times (x, y, 1); the last row is positive where a point is seen */
        PxMap map;
    };
} PxWarp;

static inline bool px_warp_is_affine(const PxWarp *warp) {
    return warp->kind == PX_WARP_PERSPECTIVE && warp->matrix[2][0] == 0 && warp->matrix[2][1] == 0;
}

/* Completes a lens for a result of this size, whose focal lengths are `zoom` times the camera's. */
void px_lens_aim(PxLens *lens, double zoom, uint32_t width, uint32_t height);

/* Both give false, and leave the point as it was, where it has no counterpart. */
bool px_warp_to_source(const PxWarp *warp, PxPoint *point);
bool px_warp_from_source(const PxWarp *warp, PxPoint *point);
