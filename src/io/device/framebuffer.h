/* A Linux framebuffer as a sink's writer. */
#pragma once

#include "io/writer.h"

pxl_status px_framebuffer_open(pxl_sink *sink, const char *path, PxWriter **writer);
