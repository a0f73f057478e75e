/* The live view: a writer that serves its JPEGs over HTTP, on a thread of its own. */
#pragma once

#include "io/writer.h"

/* Listens at the URL `name`, which outlives the writer. A dry run only checks it, and gets no
 * writer. PXL_ERROR_IO if the address cannot be had now. */
pxl_status px_http_open(pxl_sink *sink, const char *name, PxWriter **writer);
/* Fails in a build without the live view. */
pxl_status px_http_require(void);
