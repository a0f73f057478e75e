/* Which samples each output of a resize reads along one axis, and with what weights. */
#pragma once

#include "graph/builder.h"

typedef enum PxFilter {
    PX_FILTER_SMOOTH,
    PX_FILTER_BILINEAR,
    PX_FILTER_AREA,
    PX_FILTER_NEAREST
} PxFilter;

/* The stretch origin..origin + extent of the source is scaled to `scaled` samples, of which the
 * `size` from `skipped` on are made. */
typedef struct PxAxis {
    PxFilter filter;
    uint32_t source_size, size;
    double origin, extent, scaled, skipped;
} PxAxis;

/* Output i reads `count` samples from first[i] on. Its weights, at weights[i * count], sum to
 * exactly 1 << shift. Samples past the source's end have none, and are read only where the source
 * is shorter than `count`. */
typedef struct PxTaps {
    uint32_t count;
    int32_t shift;
    int32_t *first;
    int16_t *weights;
} PxTaps;

/* The tables go on to a multiple of this, by repeating the last output. */
enum { PX_TAP_BLOCK = 32 };

bool px_axis_is_identity(const PxAxis *axis);
/* Rounds the count up to `multiple`. Weights get `shift` bits, or with 0 as many as fit.
 * False if memory runs out. */
bool px_make_taps(PxGraph *graph, const PxAxis *axis, uint32_t multiple, int32_t shift,
                  PxTaps *taps);
