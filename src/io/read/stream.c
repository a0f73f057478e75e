#include "io/read/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/maths.h"
#include "io/reader.h"

enum { CHUNK_BYTES = 32768, LARGEST_READ = 1 << 30 };

pxl_status px_stream_open(PxStream *stream, pxl_source *source, const char *name) {
    /* Without O_NONBLOCK, opening a FIFO would wait for its writer beyond a cancellation. */
    const bool standard = strcmp(name, "-") == 0 || strcmp(name, "/dev/stdin") == 0;
    *stream = (PxStream){
        .source = source,
        .fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                       : open(name, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK),
    };
    struct stat file;
    if (stream->fd < 0 || fstat(stream->fd, &file) != 0)
        return px_fail(PXL_ERROR_IO, "%s", strerror(errno));
    if (S_ISDIR(file.st_mode))
        return px_fail(PXL_ERROR_IO, "it is a folder (directory); name the files in it, as in "
                                     "'FOLDER/*.jpg'");
    stream->regular = S_ISREG(file.st_mode);
    return px_buffer_grow(&stream->buffer, CHUNK_BYTES);
}

void px_stream_close(PxStream *stream) {
    if (stream->fd >= 0)
        close(stream->fd);
    free(stream->buffer.data);
}

pxl_status px_stream_status(const PxStream *stream, pxl_status status) {
    switch (stream->status) {
    case PXL_OK:
        return status;
    case PXL_ERROR_MEMORY:
        return px_out_of_memory();
    case PXL_INTERRUPTED:
        return px_fail(PXL_INTERRUPTED, "interrupted");
    case PXL_ERROR_TIMEOUT:
        return px_fail(PXL_ERROR_TIMEOUT, "nothing arrived in time; --timeout sets how long");
    default:
        return px_fail(PXL_ERROR_IO, "cannot read: %s", strerror(stream->error));
    }
}

/* At least one byte, or 0 at the end. */
static size_t read_some(PxStream *stream, uint8_t *to, size_t bytes) {
    const int64_t timeout_ns = px_source_options(stream->source)->timeout_ns;
    while (!stream->ended) {
        ssize_t count = -1;
        stream->status =
            px_source_wait(stream->source, stream->fd, POLLIN, timeout_ns > 0 ? timeout_ns : -1);
        if (stream->status == PXL_OK)
            count = read(stream->fd, to, PX_MIN(bytes, (size_t)LARGEST_READ));
        if (count > 0)
            return (size_t)count;
        stream->error = errno;
        if (count < 0 && stream->status == PXL_OK && errno != EINTR && errno != EAGAIN)
            stream->status = PXL_ERROR_IO;
        stream->ended = count == 0 || stream->status != PXL_OK;
    }
    return 0;
}

bool px_stream_need(PxStream *stream, size_t bytes) {
    while (px_stream_buffered(stream) < bytes && !stream->ended) {
        if (stream->start > 0) {
            memmove(stream->buffer.data, px_stream_data(stream), px_stream_buffered(stream));
            stream->end -= stream->start;
            stream->start = 0;
        }
        stream->status = px_buffer_grow(&stream->buffer, stream->end + CHUNK_BYTES);
        stream->ended = stream->status != PXL_OK;
        stream->end += read_some(stream, stream->buffer.data + stream->end, CHUNK_BYTES);
    }
    return px_stream_buffered(stream) >= bytes;
}

bool px_stream_at(PxStream *stream, const char *text) {
    for (size_t i = 0; text[i] != '\0'; i++)
        if (!px_stream_need(stream, i + 1) || px_stream_data(stream)[i] != (uint8_t)text[i])
            return false;
    return true;
}

size_t px_stream_read(PxStream *stream, uint8_t *to, size_t bytes) {
    size_t done = 0;
    while (done < bytes) {
        size_t count = 0;
        if (px_stream_buffered(stream) == 0 && bytes - done >= CHUNK_BYTES) {
            count = read_some(stream, to + done, bytes - done);
        } else if (px_stream_need(stream, 1)) {
            count = PX_MIN(bytes - done, px_stream_buffered(stream));
            memcpy(to + done, px_stream_data(stream), count);
            stream->start += count;
        }
        if (count == 0)
            break;
        done += count;
    }
    return done;
}

uint64_t px_stream_skip(PxStream *stream, uint64_t bytes) {
    uint64_t done = 0;
    const uint64_t left = px_stream_left(stream);
    const size_t buffered = px_stream_buffered(stream);
    if (left != UINT64_MAX && bytes >= buffered &&
        lseek(stream->fd, (off_t)(PX_MIN(bytes, left) - buffered), SEEK_CUR) >= 0) {
        stream->start = stream->end;
        return PX_MIN(bytes, left);
    }
    while (done < bytes && px_stream_need(stream, 1)) {
        const size_t count = (size_t)PX_MIN(bytes - done, px_stream_buffered(stream));
        stream->start += count;
        done += count;
    }
    return done;
}

uint64_t px_stream_left(const PxStream *stream) {
    struct stat file;
    const off_t position = stream->regular ? lseek(stream->fd, 0, SEEK_CUR) : -1;
    /* Files that the kernel makes up have a size of 0. */
    if (position < 0 || fstat(stream->fd, &file) != 0 || file.st_size == 0 ||
        file.st_size < position)
        return UINT64_MAX;
    return (uint64_t)(file.st_size - position) + px_stream_buffered(stream);
}
