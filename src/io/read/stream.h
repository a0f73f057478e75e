/* Buffered bytes from a file or pipe. A failure looks like the end, and is kept for
 * px_stream_status, so that parsers need not tell the two apart. */
#pragma once

#include "io/buffer.h"
#include "pixlane.h"

typedef struct PxStream {
    pxl_source *source;
    int fd;
    bool regular; /* looking ahead never waits */
    bool ended;
    pxl_status status;
    int error; /* errno, for PXL_ERROR_IO */
    PxBuffer buffer;
    size_t start, end; /* of the bytes not yet taken */
} PxStream;

/* Closing is safe after a failed opening. */
pxl_status px_stream_open(PxStream *stream, pxl_source *source, const char *name);
void px_stream_close(PxStream *stream);
/* The stream's own failure with its reason, or else `status`. */
pxl_status px_stream_status(const PxStream *stream, pxl_status status);

static inline const uint8_t *px_stream_data(const PxStream *stream) {
    return stream->buffer.data + stream->start;
}

static inline size_t px_stream_buffered(const PxStream *stream) {
    return stream->end - stream->start;
}

/* Buffers `bytes` or more, which moves the data. False at the end. */
bool px_stream_need(PxStream *stream, size_t bytes);
/* Whether `text` comes next. Waits no longer than it takes to know. */
bool px_stream_at(PxStream *stream, const char *text);

/* The next byte, or -1 at the end. */
static inline int32_t px_stream_peek(PxStream *stream) {
    return stream->start < stream->end || px_stream_need(stream, 1) ? *px_stream_data(stream) : -1;
}

static inline int32_t px_stream_take(PxStream *stream) {
    const int32_t byte = px_stream_peek(stream);
    stream->start += byte >= 0;
    return byte;
}

/* These return how many bytes there were. */
size_t px_stream_read(PxStream *stream, uint8_t *to, size_t bytes);
uint64_t px_stream_skip(PxStream *stream, uint64_t bytes);
/* The bytes still to come, or UINT64_MAX if that is unknown. */
uint64_t px_stream_left(const PxStream *stream);
