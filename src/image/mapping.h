#pragma once

#include "pixlane.h"

/* `first`, and then `second`. */
pxl_mapping px_mapping_chain(pxl_mapping first, pxl_mapping second);

static inline pxl_mapping px_mapping_scale(double x_scale, double y_scale, double x0, double y0) {
    return (pxl_mapping){x_scale, 0, x0, 0, y_scale, y0};
}

/* For a chain that is not affine. */
pxl_mapping px_mapping_invalid(void);
