/* Decides the exposure and the gain from readings. It takes one whole step, and judges it only once
 * the sensor has followed, so no delay can make it oscillate. It knows no device and no clock. */
#pragma once

#include "io/device/meter.h"
#include "io/device/response.h"

/* A sensor shows a setting in the fifth frame after it at the latest. A camera whose level has not
 * moved by then gets a few more. */
enum { PX_SETTLING_FRAMES = 5, PX_MOST_SETTLING_FRAMES = 8 };

typedef struct PxExposureLoop {
    double target;
    PxControlRange exposure; /* the gain's is in the response */
    PxResponse response;
    PxExposureSetting setting; /* that the camera has */
    /* The rest starts as zeros. */
    bool has_acted;
    bool in_pursuit; /* the level has not been right since the last step */
    bool stepping;   /* the step from `earlier`, where `before` was read, is yet to be judged */
    PxExposureSetting earlier;
    PxReading before;
    uint32_t frames_off; /* in a row, on which the level was wrong */
    uint32_t reversals;  /* since it was last right */
    bool coarse_gain;    /* it has hunted, so it moves only when it must */
    double slack;        /* the error that must be borne, because the controls are too coarse */
} PxExposureLoop;

/* `age` counts the frames since `setting` was made, and is at least PX_SETTLING_FRAMES. True if the
 * setting is a new one. */
bool px_exposure_decide(PxExposureLoop *loop, PxReading reading, uint64_t age);
