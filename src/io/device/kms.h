/* A KMS display as a sink's writer. */
#pragma once

#include "io/writer.h"

pxl_status px_kms_open(pxl_sink *sink, const char *path, PxWriter **writer);
