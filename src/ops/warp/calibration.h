/* Camera calibrations, as OpenCV, ROS and people's own scripts write them. */
#pragma once

#include "image/warp.h"

typedef struct PxCalibration {
    PxLens lens;    /* not yet aimed */
    uint32_t terms; /* how many coefficients were given */
    bool names_model;
    uint32_t width, height; /* of the frames that it was made with; both 0 if it does not say */
} PxCalibration;

/* A zero follows the text's `bytes`. Failures are PXL_ERROR_DATA. */
pxl_status px_parse_calibration(const char *text, size_t bytes, PxCalibration *calibration);
