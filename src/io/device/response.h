/* How a camera's level follows its controls. V4L2 says neither what a gain's number means nor
 * whether a tone curve or a black level follows, so these are learnt: each step that is taken
 * scores a bank of candidates, and the best so far plans the next. Light is a natural logarithm. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* max - min is a multiple of the step. A control that is missing has one value. */
typedef struct PxControlRange {
    int32_t min, max, step;
} PxControlRange;

typedef struct PxExposureSetting {
    int32_t exposure, gain; /* the first is 1 or more */
} PxExposureSetting;

enum { PX_CURVES = 6, PX_GAIN_SCALES = 3, PX_GAIN_SPANS = 64 };

typedef struct PxResponse {
    PxControlRange gain;
    const struct PxToneCurve *curves; /* PX_CURVES of them */
    uint32_t curve, law;              /* the best candidate; a law is a scale and a span */
    /* Squared errors, of the steps that changed only the exposure and of the others. */
    float curve_errors[PX_CURVES];
    float law_errors[PX_CURVES][PX_GAIN_SCALES * PX_GAIN_SPANS];
} PxResponse;

/* A step, and what the level did. A clipped or black frame gives only a bound. */
typedef struct PxObservation {
    PxExposureSetting from, to;
    double before, after; /* from 0 to 1 */
    bool maybe_more, maybe_less;
} PxObservation;

void px_response_init(PxResponse *response, PxControlRange gain, bool is_mosaic);
void px_response_learn(PxResponse *response, const PxObservation *seen);
/* A frame that had no light read as `level`. */
void px_response_learn_black(PxResponse *response, double level);

/* Below this level a frame tells little but that it is dark. */
#define PX_DARKEST (1.0 / 400)

/* The change of light that takes the level from one number to the other. */
double px_response_need(const PxResponse *response, double from, double to);
/* What a setting makes of the scene's light; 0 for an exposure of 1 at the least gain. */
double px_response_light(const PxResponse *response, PxExposureSetting setting);
