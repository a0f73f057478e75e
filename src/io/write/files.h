/* The writer of files, numbered files, pipes and standard output. */
#pragma once

#include "io/writer.h"

/* Reasons name the file. `name` outlives the writer. `uniform` is set if one file will hold all
 * frames, and they must be alike. */
pxl_status px_files_open(pxl_sink *sink, const char *name, PxWriter **writer, bool *uniform);
/* An output's name for messages. */
const char *px_output_title(const char *name);
