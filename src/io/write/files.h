/* The writer of files, numbered files, pipes and standard output. */
#pragma once

#include "io/writer.h"

/* Reasons name the file. `name` outlives the writer. `uniform` is set if one file will hold all
 * frames, and they must be alike. */
pxl_status px_files_open(pxl_sink *sink, const char *name, PxWriter **writer, bool *uniform);

/* For the spool, on the writer that it has taken over. */
/* Whether writing this packet would first finish a file. It does not touch the disk. */
bool px_files_would_finish(const PxWriter *writer, const pxl_packet *packet);
/* Whether it is time to sync, or to delete old files; and doing that if so. */
bool px_files_are_untidy(const PxWriter *writer);
pxl_status px_files_tidy(PxWriter *writer);
/* Completes the open file, if the output splits. */
pxl_status px_files_end_clip(PxWriter *writer);
/* The frames of one trigger are over. */
pxl_status px_files_end_event(PxWriter *writer);

/* An output's name for messages. */
const char *px_output_title(const char *name);
