/* --log: a line of JSON for each frame. */
#pragma once

#include <stdio.h>

#include "cli/arguments.h"

/* Set `args` and `live`, and zero the rest. The file is made at the first frame. */
typedef struct Log {
    const Arguments *args;
    bool appends; /* to what the job before a reload wrote */
    bool live;    /* the input is a camera */
    bool is_open, is_file, failed;
    int fd;
    FILE *line; /* in memory, at `text` */
    char *text;
    size_t bytes;
} Log;

/* These say what went wrong. PXL_END if the reader has left, or has stalled after a signal. */
pxl_status log_frame(Log *log, const pxl_packet *input, const pxl_result *results);
pxl_status log_close(Log *log);

void print_log_line(FILE *file, const Log *log, const pxl_packet *input, const pxl_result *results);
