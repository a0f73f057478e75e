/* One file, pipe or standard output that is being written. What was there before is replaced only
 * by a commit, in one step. */
#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include "io/write/keeper.h"
#include "io/write/target.h"
#include "io/writer.h"

enum { PX_OUTPUT_BUFFER_BYTES = 32768 };

/* A stream is written directly where there is no file, or an empty one. The modes differ in what
 * happens to a file that has something in it. */
typedef enum PxOutMode {
    PX_OUT_STILL,     /* always written to a hidden draft, so it appears whole or not at all */
    PX_OUT_STREAM,    /* written to a hidden draft, which is discarded after a failure */
    PX_OUT_RECORDING, /* cannot be made again: its draft is NAME.new.EXT, and is kept */
    PX_OUT_KEEPING    /* replaces nothing: it is written as NAME-2.EXT, or the next free number */
} PxOutMode;

typedef struct PxOutFile {
    const pxl_sink *sink;
    PxKeeper *keeper; /* makes room on a full disk; or NULL */
    bool is_open;
    bool has_swept; /* for hidden files that dead processes left */
    PxOutMode mode;
    int fd;
    int held;      /* the locked file that a stream will replace, or -1 */
    bool is_file;  /* a regular file of our own making: it can be rewound and cut */
    bool replaces; /* `earlier` describes the file that a commit replaces */
    bool created;  /* it is written under its final name, which did not exist */
    bool moved;    /* `target` is a free name beside the one that was asked for */
    bool is_socket;
    bool may_block; /* a pipe or terminal that could not be given O_NONBLOCK */
    struct stat earlier;
    char target[PX_PATH_BYTES]; /* with symbolic links followed */
    char draft[PX_PATH_BYTES];  /* empty if the target is written directly */
    uint64_t written, whole;    /* bytes so far, and up to the end of the last whole frame */
    pxl_status status;          /* of the first failed write, whose reason was set then */
    size_t buffered;
    uint8_t buffer[PX_OUTPUT_BUFFER_BYTES];
} PxOutFile;

/* Sets the reason for an error number. A closed pipe is PXL_ERROR_CLOSED. */
pxl_status px_write_failure(int error);
/* As write(2), without the signal by which a closed pipe or a size limit would end the program. */
ssize_t px_write_quietly(int fd, const void *data, size_t bytes);
/* Says early what opening would say, and changes nothing. */
pxl_status px_out_file_check(const char *path);

/* Refuses a stream's file that another job is writing. */
pxl_status px_out_file_open(PxOutFile *output, const char *path, PxOutMode mode);
/* These do nothing after a failure. NULL `data` stands for zeros. */
void px_out_file_write(PxOutFile *output, const void *data, size_t bytes);
void px_out_file_print(PxOutFile *output, const char *format, ...) PX_PRINTF(2, 3);
/* Sends what is buffered, and returns the frame's first failure. */
pxl_status px_out_file_end_frame(PxOutFile *output);
/* Overwrites part of a file between frames. */
pxl_status px_out_file_rewrite(PxOutFile *output, uint64_t at, const void *data, size_t bytes);
/* Waits until a file's whole frames are on the disk. */
pxl_status px_out_file_sync(PxOutFile *output);
/* The same for its name, and for those of so many folders above it. The output may be closed. */
void px_out_file_sync_name(const PxOutFile *output, uint32_t folders);

/* Whether any job has this file of the folder open as a stream. */
bool px_is_being_written(int folder, const char *name);

/* Whether someone has removed the open file, so that what is written to it is lost. */
bool px_out_file_was_deleted(const PxOutFile *output);
/* The draft in which whole frames stay if the output is, or has been, abandoned; or NULL. */
const char *px_out_file_kept_as(const PxOutFile *output);

/* Both close the output, also on failure. */
pxl_status px_out_file_commit(PxOutFile *output, bool durable);
void px_out_file_abandon(PxOutFile *output);
