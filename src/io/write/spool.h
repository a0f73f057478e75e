/* A writer in front of a recording's files, for the frames that cannot be written at once.
 *
 * Between triggers it holds the lead-in. And where the frames come from a camera or a pipe, a
 * thread does all that may keep the disk busy for long: writing a lead-in, finishing and syncing a
 * file, and deleting. Frames that arrive meanwhile wait in order. At other times the caller writes
 * them itself, and nothing is copied. A failure of the thread is returned by the next call.
 *
 * A lead-in, and a clip of its own, begin with a key frame. Packets that depend on one which was
 * not kept are discarded; the writer's `awaits_key` says when. */
#pragma once

#include "io/writer.h"

/* A lead-in's oldest frames give way at the first limit. The caller waits at the second, which is
 * for the lead-in and the waiting frames together. */
enum { PX_LEAD_IN_BYTES = 64 << 20, PX_SPOOL_BYTES = 96 << 20 };

/* Puts a spool in place of a writer from px_files_open, which it then owns. */
pxl_status px_spool_open(const pxl_sink *sink, PxWriter **writer);
