/* Writing PNG. The reader is px_png_file. */
#pragma once

#include "io/metadata.h"
#include "io/write/out_file.h"

/* Refuses, with `status`, in a build without libpng. */
pxl_status px_png_require(pxl_status status);
/* Takes gray of any depth, in bytes or words, and RGB of three or four bytes. */
pxl_status px_png_write(PxOutFile *output, const pxl_frame *frame, const PxMetadata *metadata);
