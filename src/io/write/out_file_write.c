/* Getting bytes into an open file or pipe, without a signal and without blocking for ever. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/maths.h"
#include "io/write/out_file.h"

enum { WAIT_MS = 100, LARGEST_WRITE = 1 << 30 };

pxl_status px_write_failure(int error) {
    if (error == EPIPE || error == ECONNRESET)
        return px_fail(PXL_ERROR_CLOSED, "its reader has gone");
    return px_fail(PXL_ERROR_IO, "cannot write: %s", strerror(error));
}

/* The signal is held back and taken here, unless the program was holding one of its own. */
ssize_t px_write_quietly(int fd, const void *data, size_t bytes) {
    sigset_t fatal, before, pending;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    if ((sigismember(&before, SIGPIPE) || sigismember(&before, SIGXFSZ)) &&
        sigpending(&pending) == 0) {
        if (sigismember(&pending, SIGPIPE))
            sigdelset(&fatal, SIGPIPE);
        if (sigismember(&pending, SIGXFSZ))
            sigdelset(&fatal, SIGXFSZ);
    }
    const ssize_t count = write(fd, data, bytes);
    const int error = errno;
    if (count != (ssize_t)bytes)
        while (sigtimedwait(&fatal, NULL, &(struct timespec){0}) < 0 && errno == EINTR)
            continue;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return count;
}

/* After a cancellation a slow reader still gets its frame. One that takes nothing for 3 seconds is
 * given up on. */
static pxl_status wait_for_room(const PxOutFile *output) {
    enum { PATIENCE = 3000 / WAIT_MS };
    for (uint32_t waits = 0; waits < PATIENCE; waits += px_sink_cancelled(output->sink))
        if (poll(&(struct pollfd){.fd = output->fd, .events = POLLOUT}, 1, WAIT_MS) > 0)
            return PXL_OK;
    return px_fail(PXL_INTERRUPTED, "interrupted while its reader was stalled");
}

static void fail_unless_room_is_made(PxOutFile *output, int error, uint32_t *tries) {
    if (!px_keeper_make_room(output->keeper, error, tries))
        output->status = px_write_failure(error);
}

static void send_all(PxOutFile *output, const uint8_t *data, size_t bytes) {
    for (uint32_t tries = 0; bytes > 0 && output->status == PXL_OK;) {
        size_t most = LARGEST_WRITE;
        if (output->may_block) {
            most = PIPE_BUF; /* this much fits whenever poll reports room */
            output->status = wait_for_room(output);
            if (output->status != PXL_OK)
                return;
        }
        const ssize_t count =
            output->is_socket
                ? send(output->fd, data, PX_MIN(bytes, most), MSG_DONTWAIT | MSG_NOSIGNAL)
                : px_write_quietly(output->fd, data, PX_MIN(bytes, most));
        if (count > 0) {
            data += count;
            bytes -= (size_t)count;
            output->written += (uint64_t)count;
            tries = 0;
        } else if (count < 0 && errno == EAGAIN) {
            output->status = wait_for_room(output);
        } else if (count == 0 || errno != EINTR) {
            fail_unless_room_is_made(output, count == 0 ? ENOSPC : errno, &tries);
        }
    }
}

static void flush(PxOutFile *output) {
    send_all(output, output->buffer, output->buffered);
    output->buffered = 0;
}

void px_out_file_write(PxOutFile *output, const void *data, size_t bytes) {
    if (data && bytes >= sizeof output->buffer) {
        flush(output);
        send_all(output, data, bytes);
        return;
    }
    for (size_t done = 0; done < bytes && output->status == PXL_OK;) {
        const size_t count = PX_MIN(bytes - done, sizeof output->buffer - output->buffered);
        if (data)
            memcpy(output->buffer + output->buffered, (const uint8_t *)data + done, count);
        else
            memset(output->buffer + output->buffered, 0, count);
        output->buffered += count;
        done += count;
        if (output->buffered == sizeof output->buffer)
            flush(output);
    }
}

void px_out_file_print(PxOutFile *output, const char *format, ...) {
    char text[256] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    px_out_file_write(output, text, strlen(text));
}

pxl_status px_out_file_end_frame(PxOutFile *output) {
    flush(output);
    if (output->status == PXL_OK)
        output->whole = output->written;
    return output->status;
}

pxl_status px_out_file_rewrite(PxOutFile *output, uint64_t at, const void *data, size_t bytes) {
    for (uint32_t tries = 0; output->status == PXL_OK;) {
        const ssize_t count = pwrite(output->fd, data, bytes, (off_t)at);
        if (count == (ssize_t)bytes)
            break;
        fail_unless_room_is_made(output, count >= 0 ? ENOSPC : errno, &tries);
    }
    return output->status;
}

pxl_status px_out_file_sync(PxOutFile *output) {
    if (output->is_file && fsync(output->fd) != 0 && errno != EINVAL)
        output->status = px_write_failure(errno);
    return output->status;
}

/* Not every file system can sync a folder, and the frames are safe by now, so this cannot fail. */
void px_out_file_sync_name(const PxOutFile *output, uint32_t folders) {
    char path[PX_PATH_BYTES];
    memcpy(path, output->target, sizeof path);
    for (uint32_t i = 0; i <= folders && px_replace_base(path, i == 0 ? "." : "../."); i++) {
        const int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (fd < 0)
            return;
        (void)fsync(fd);
        (void)close(fd);
    }
}
