/* Checking and completing frame descriptions. */
#pragma once

#include "pixlane.h"

/* Refuses a size past the limits, by name. `max_pixels` 0 is the default limit. */
pxl_status px_check_size(uint64_t width, uint64_t height, uint64_t max_pixels);
/* Refuses an unknown format or tag, and a size as above. */
pxl_status px_desc_check(const pxl_desc *desc, uint64_t max_pixels);

/* A checked description with defaults filled in, and tags that its format lacks made uniform, so
 * that two that mean the same are equal byte for byte. */
pxl_desc px_desc_resolve(const pxl_desc *desc);
bool px_desc_equal(const pxl_desc *a, const pxl_desc *b);
bool px_desc_same_size(const pxl_desc *a, const pxl_desc *b);
/* The same size and format. */
bool px_desc_same_shape(const pxl_desc *a, const pxl_desc *b);

/* Refuses a tag that is set, that changes what the bytes mean, and that differs from the resolved
 * `planned`, which has the same format. A tag left at its default matches any. */
pxl_status px_check_tags(const pxl_desc *given, const pxl_desc *planned);

/* Refuses a frame with another shape than `desc`, a missing plane or too short a stride. */
pxl_status px_frame_check(const pxl_frame *frame, const pxl_desc *desc);
