/* The shape of a pixel: its width over its height. */
#pragma once

#include "pixlane.h"

/* The simplest close ratio whose parts fit 16 bits, as JFIF's must. Unknown if there is none. */
pxl_ratio px_aspect_near(double aspect);

/* The aspect in a result of this description. The input had `orientation`, and `mapping` leads from
 * it, once upright, to the result. */
pxl_ratio px_aspect_after(pxl_ratio aspect, uint32_t orientation, const pxl_mapping *mapping,
                          const pxl_desc *result);
