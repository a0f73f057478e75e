/* One file, pipe or standard output that is being written. What was there before is replaced only
 * by a commit, in one step. */
#pragma once

#include <sys/stat.h>

#include "io/writer.h"

enum { PX_PATH_BYTES = 4096, PX_OUTPUT_BUFFER_BYTES = 32768 };

typedef struct PxOutFile {
    const pxl_sink *sink;
    bool is_open;
    int fd;
    bool is_file;  /* a regular file of our own making: it can be rewound and cut */
    bool replaces; /* `earlier` describes the file that a commit replaces */
    bool created;  /* it is written under its final name, which did not exist */
    bool is_socket;
    bool may_block; /* a pipe or terminal that could not be given O_NONBLOCK */
    struct stat earlier;
    char target[PX_PATH_BYTES];    /* with symbolic links followed */
    char temporary[PX_PATH_BYTES]; /* empty if the target is written directly */
    uint64_t written, whole;       /* bytes so far, and up to the end of the last whole frame */
    pxl_status status;             /* of the first failed write, whose reason was set then */
    size_t buffered;
    uint8_t buffer[PX_OUTPUT_BUFFER_BYTES];
} PxOutFile;

bool px_names_standard_output(const char *path);
/* Says early what opening would say, and changes nothing. */
pxl_status px_out_file_check(const char *path);

/* With `hidden`, a new file too appears only when it is committed. */
pxl_status px_out_file_open(PxOutFile *output, const char *path, bool hidden);
/* These do nothing after a failure. NULL `data` stands for zeros. */
void px_out_file_write(PxOutFile *output, const void *data, size_t bytes);
void px_out_file_print(PxOutFile *output, const char *format, ...) PX_PRINTF(2, 3);
/* Sends what is buffered, and returns the frame's first failure. */
pxl_status px_out_file_end_frame(PxOutFile *output);
/* Overwrites the start of a file between frames. */
pxl_status px_out_file_rewrite(PxOutFile *output, const void *data, size_t bytes);

/* Both close the output, also on failure. */
pxl_status px_out_file_commit(PxOutFile *output, bool durable);
void px_out_file_abandon(PxOutFile *output);
