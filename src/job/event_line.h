/* An event as the events file and the event program get it. */
#pragma once

#include "pixlane.h"

/* One line of JSON, which the caller frees. NULL for a kind that has no line, or without memory.
 * `names` are those of the job's outputs. */
char *px_event_line(const pxl_event *event, const char *const *names);
