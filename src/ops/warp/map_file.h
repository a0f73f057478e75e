/* A map of source positions, as numpy.save writes it. */
#pragma once

#include "image/warp.h"

/* The map points into `file`. Failures are PXL_ERROR_DATA. */
pxl_status px_parse_map(const void *file, size_t bytes, PxMap *map);
