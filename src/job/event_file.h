/* The file to which a job appends its events. It holds only whole lines, follows its name when a
 * log is rotated, and never makes the job wait for a reader. */
#pragma once

#include "base/status.h"

enum { PX_EVENT_BACKLOG_BYTES = 65536 };

typedef struct PxEventFile {
    const char *path; /* NULL if the job has none */
    int fd;           /* -1 while it is closed */
    bool is_failing;
    char *backlog; /* what is not written yet; it is tried again with each new line */
    size_t backlog_bytes;
} PxEventFile;

/* Says whether the file could be written, and changes nothing. */
pxl_status px_event_file_check(const char *path);
/* Fails only for the first of a run of lines that cannot be written. A line for which the backlog
 * has no room is lost. A pipe's reader gets `wait_ms` to make room. */
pxl_status px_event_file_append(PxEventFile *file, const char *line, int wait_ms);
void px_event_file_close(PxEventFile *file);
