/* The kernels behind demosaic and isp, and the layout of their constants. Between them, light is
 * held in 15 bits, so that the difference of two samples fits a signed 16-bit lane. */
#pragma once

#include "ops/depth/depth.h"

enum {
    PX_LIGHT_WHITE = INT16_MAX,
    /* With neither matrix nor curve to follow: then 8-bit samples pass with no rounding at all. */
    PX_PLAIN_SHIFT = 7,
    PX_PLAIN_WHITE = UINT8_MAX << PX_PLAIN_SHIFT
};

/* The context of such a node. It lives as long as the graph. */
typedef struct PxMosaicLevels {
    uint32_t black, span; /* white is their sum */
    uint32_t phase;
    double gain;            /* of every colour, on top of its own */
    const uint8_t *shading; /* the words of px_flat_field, or NULL */
    struct PxMeter *meter;  /* for automatic white balance */
} PxMosaicLevels;

/* Maps black..white of the picture's samples to 0..`light`, once it has gains. */
PxNode *px_add_mosaic_levels(PxGraph *graph, const PxPicture *picture, PxMosaicLevels *levels,
                             int32_t light);
/* By channel; none is negative. */
void px_set_mosaic_gains(PxNode *node, const double gains[3]);
/* Adds a hook that sets the gains before each frame, from a sample of the input. */
void px_balance_automatically(PxGraph *graph, const PxPicture *picture, PxNode *node);

/* A narrower or lower mosaic has samples without neighbours, and is left as it is. */
enum { PX_LEAST_REPAIRED_SIDE = 4 };
/* Makes the samples words without defects. The picture is then only good for reading them. */
void px_repair_defects(PxGraph *graph, PxPicture *samples, uint32_t threshold);

/* The gain that undoes the shading in the still `path`, for each sample of the picture: rows of
 * words without padding, with PX_SHADING_SHIFT fraction bits. `black` and the `threshold` of
 * defects are in the picture's units. */
pxl_status px_flat_field(PxGraph *graph, const PxPicture *picture, const char *path, uint32_t black,
                         uint32_t threshold, const uint8_t **words);
/* The light of a mosaic_levels node, times those gains. */
PxView px_add_shading(PxGraph *graph, const PxNode *levels, const uint8_t *gains);

/* A node that reads the words of mosaic_levels. Its constants and outputs are left to add. */
PxNode *px_add_demosaic_node(PxGraph *graph, PxView light, PxDemosaicMethod method);

/* A power curve has the same shape in every octave of its input, so it needs no table too large for
 * a register. With n leading zeros in 16 bits of light, s = (light << n) - 65536 runs from -1 to 0
 * in Q15 through the octave. The level is top[n] less drop[n] times s * (slope + s * bend), which
 * is Q14. No light gives 0. */
enum { PX_OCTAVES = 16 };
typedef struct PxCurve {
    uint8_t top[PX_OCTAVES], drop[PX_OCTAVES];
} PxCurve;

/* What a row of the mosaic holds besides green. */
typedef struct PxMosaicRow {
    uint32_t parity;      /* of the columns that are not green */
    uint32_t own, absent; /* PX_R and PX_B, or the reverse */
} PxMosaicRow;

static inline PxMosaicRow px_mosaic_row(const PxNode *node, uint32_t y) {
    const uint32_t phase = (uint32_t)node->value[PX_DEMOSAIC_PHASE];
    const uint32_t blue = (y ^ phase >> 1) & 1;
    return (PxMosaicRow){(phase ^ blue) & 1, blue ? PX_B : PX_R, blue ? PX_R : PX_B};
}
