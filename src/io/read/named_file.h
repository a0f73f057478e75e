/* Reading a file that stage text names. It must be a regular one, so that nothing waits, and its
 * name is taken as written: it is no glob, test pattern or standard input. */
#pragma once

#include "pixlane.h"

/* `*data` has a zero after its `*bytes`. Free it whether or not this succeeds. */
pxl_status px_read_named_bytes(const char *path, size_t most_bytes, void **data, size_t *bytes);
/* The file's first picture, which lives until `*source` is closed. Close that whether or not this
 * succeeds. */
pxl_status px_read_named_still(const char *path, uint64_t max_pixels, pxl_source **source,
                               pxl_frame *still);
