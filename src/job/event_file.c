#include "job/event_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/maths.h"
#include "io/write/out_file.h"

pxl_status px_event_file_check(const char *path) {
    /* Appending needs no right to write in the folder. */
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode) && access(path, W_OK) == 0)
        return PXL_OK;
    const pxl_status status = px_out_file_check(path);
    return status == PXL_OK ? PXL_OK : px_fail_in(status, path);
}

static void close_descriptor(PxEventFile *file) {
    if (file->fd >= 0)
        (void)close(file->fd);
    file->fd = -1;
}

/* As a power failure can leave it. */
static bool ends_inside_a_line(const char *path, off_t size) {
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char last = '\n';
    if (fd >= 0) {
        (void)!pread(fd, &last, 1, size - 1);
        (void)close(fd);
    }
    return last != '\n';
}

/* Leaves the descriptor open on whichever file has the name now. False with errno set. */
static bool follow_name(PxEventFile *file) {
    const int inherited = px_inherited_descriptor(file->path);
    if (inherited >= 0)
        return file->fd >= 0 || (file->fd = fcntl(inherited, F_DUPFD_CLOEXEC, 3)) >= 0;
    struct stat named, held;
    const bool exists = stat(file->path, &named) == 0;
    if (exists && file->fd >= 0 && fstat(file->fd, &held) == 0 && named.st_ino == held.st_ino &&
        named.st_dev == held.st_dev)
        return true;
    close_descriptor(file);
    file->fd =
        open(file->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666);
    if (file->fd < 0)
        return false;
    if (exists && named.st_size > 0 && ends_inside_a_line(file->path, named.st_size) &&
        px_write_quietly(file->fd, "\n", 1) != 1) {
        close_descriptor(file);
        return false;
    }
    return true;
}

/* Writes the backlog's first line, or for a pipe as much of it as cannot block. False with errno
 * set. */
static bool write_some(PxEventFile *file, int wait_ms) {
    const char *end = memchr(file->backlog, '\n', file->backlog_bytes);
    const size_t line = (size_t)(end - file->backlog) + 1;
    const bool is_pipe = lseek(file->fd, 0, SEEK_CUR) < 0;
    errno = EAGAIN;
    if (is_pipe && poll(&(struct pollfd){.fd = file->fd, .events = POLLOUT}, 1, wait_ms) <= 0)
        return false;
    const ssize_t count =
        px_write_quietly(file->fd, file->backlog, is_pipe ? PX_MIN(line, (size_t)PIPE_BUF) : line);
    if (count <= 0)
        return false;
    if (!is_pipe && (size_t)count < line) {
        (void)!ftruncate(file->fd, lseek(file->fd, -count, SEEK_CUR));
        errno = ENOSPC;
        return false;
    }
    file->backlog_bytes -= (size_t)count;
    memmove(file->backlog, file->backlog + count, file->backlog_bytes);
    return true;
}

static void keep_line(PxEventFile *file, const char *line) {
    const size_t bytes = file->backlog_bytes + strlen(line);
    char *grown = bytes <= PX_EVENT_BACKLOG_BYTES ? realloc(file->backlog, bytes + 1) : NULL;
    if (!grown)
        return;
    memcpy(grown + file->backlog_bytes, line, bytes - file->backlog_bytes + 1);
    file->backlog = grown;
    file->backlog_bytes = bytes;
}

static bool write_backlog(PxEventFile *file, int wait_ms) {
    bool works = follow_name(file);
    while (works && file->backlog_bytes > 0)
        works = write_some(file, wait_ms);
    return works;
}

pxl_status px_event_file_append(PxEventFile *file, const char *line, int wait_ms) {
    const bool was_failing = file->is_failing;
    if (was_failing)
        (void)write_backlog(file, wait_ms); /* which may make room for the line */
    keep_line(file, line);
    file->is_failing = !write_backlog(file, wait_ms);
    if (!file->is_failing || was_failing)
        return PXL_OK;
    return px_fail(PXL_ERROR_IO, "%s: cannot write events: %s; %d KiB of them are kept for later",
                   file->path, errno == ENXIO || errno == EAGAIN ? "nobody reads" : strerror(errno),
                   PX_EVENT_BACKLOG_BYTES >> 10);
}

void px_event_file_close(PxEventFile *file) {
    close_descriptor(file);
    free(file->backlog);
    file->backlog = NULL;
    file->backlog_bytes = 0;
}
