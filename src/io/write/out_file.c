#include "io/write/out_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/maths.h"
#include "io/path.h"

enum { MOST_LINKS = 40, WAIT_MS = 100, LARGEST_WRITE = 1 << 30, TEMPORARY_TRIES = 1000 };

static pxl_status failure(int error) {
    if (error == EPIPE || error == ECONNRESET)
        return px_fail(PXL_ERROR_CLOSED, "its reader has gone");
    return px_fail(PXL_ERROR_IO, "cannot write: %s", strerror(error));
}

/* Opening these by name would cut short a file that the shell opened for appending. */
static int inherited_descriptor(const char *path) {
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    if (!px_starts_with(path, "/dev/fd/") && !px_starts_with(path, "/proc/self/fd/"))
        return -1;
    char *end = NULL;
    const long number = strtol(px_base_name(path), &end, 10);
    return *end == '\0' && end != px_base_name(path) && number <= INT32_MAX ? (int)number : -1;
}

bool px_names_standard_output(const char *path) {
    return inherited_descriptor(path) == STDOUT_FILENO;
}

/* Puts `name` in place of the last part of `path`, or of all of it if `name` is absolute. */
static bool replace_base(char *path, const char *name) {
    const size_t kept = name[0] == '/' ? 0 : (size_t)(px_base_name(path) - path);
    if (kept + strlen(name) >= PX_PATH_BYTES) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path + kept, name, strlen(name) + 1);
    return true;
}

/* The last link may dangle. */
static bool follow_links(const char *path, char *target) {
    char link[PX_PATH_BYTES];
    target[0] = '\0';
    if (!replace_base(target, path))
        return false;
    for (uint32_t count = 0; count < MOST_LINKS; count++) {
        const ssize_t length =
            inherited_descriptor(target) >= 0 ? -1 : readlink(target, link, sizeof link - 1);
        if (length < 0)
            return true;
        link[length] = '\0';
        if (!replace_base(target, link))
            return false;
    }
    errno = ELOOP;
    return false;
}

pxl_status px_out_file_check(const char *path) {
    char target[PX_PATH_BYTES];
    struct stat file;
    if (!follow_links(path, target))
        return failure(errno);
    if (inherited_descriptor(target) >= 0)
        return PXL_OK;
    const bool exists = stat(target, &file) == 0;
    if (exists && S_ISDIR(file.st_mode))
        return px_fail(PXL_ERROR_IO, "it is a folder (directory); name a file in it, as in "
                                     "'FOLDER/{name}.jpg'");
    if (exists ? access(target, W_OK) != 0 : errno != ENOENT)
        return failure(errno);
    if ((!exists || S_ISREG(file.st_mode)) &&
        (!replace_base(target, ".") || access(target, W_OK | X_OK) != 0))
        return px_fail(PXL_ERROR_IO, "cannot write in its folder: %s%s", strerror(errno),
                       errno == ENOENT ? "; make the folder first" : "");
    return PXL_OK;
}

/* Opening a FIFO without blocking fails until it has a reader, so this tries again and again. */
static pxl_status open_special(PxOutFile *output) {
    for (;;) {
        output->fd = open(output->target, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
        if (output->fd >= 0)
            return PXL_OK;
        if (errno != ENXIO || !S_ISFIFO(output->earlier.st_mode))
            return failure(errno);
        if (px_sink_cancelled(output->sink))
            return px_fail(PXL_INTERRUPTED, "interrupted");
        (void)poll(NULL, 0, WAIT_MS / 10);
    }
}

static pxl_status open_temporary(PxOutFile *output) {
    if (output->replaces && access(output->target, W_OK) != 0)
        return failure(errno);
    const mode_t mode = output->replaces ? 0600 : 0666;
    errno = EEXIST;
    for (uint32_t i = 0; output->fd < 0 && errno == EEXIST && i < TEMPORARY_TRIES; i++) {
        char name[48];
        (void)snprintf(name, sizeof name, ".pixlane-%ld-%u.tmp", (long)getpid(), i);
        memcpy(output->temporary, output->target, strlen(output->target) + 1);
        if (replace_base(output->temporary, name))
            output->fd = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    if (output->fd < 0)
        return failure(errno);
    if (output->replaces) {
        /* Only root may give a file away, and not every file system has owners or modes. */
        if (fchown(output->fd, output->earlier.st_uid, output->earlier.st_gid) != 0)
            (void)!fchown(output->fd, (uid_t)-1, output->earlier.st_gid);
        (void)fchmod(output->fd, output->earlier.st_mode & 0777);
    }
    return PXL_OK;
}

/* A blocked write could not be cancelled. Setting O_NONBLOCK on an inherited descriptor would set
 * it for other processes too, so a pipe is opened anew, which gives it flags of its own. */
static pxl_status open_inherited(PxOutFile *output, int inherited) {
    struct stat file;
    if (fstat(inherited, &file) != 0)
        return failure(errno);
    if (S_ISFIFO(file.st_mode) && (fcntl(inherited, F_GETFL) & O_ACCMODE) != O_RDONLY) {
        char name[32];
        (void)snprintf(name, sizeof name, "/proc/self/fd/%d", inherited);
        output->fd = open(name, O_WRONLY | O_CLOEXEC | O_NONBLOCK);
    }
    if (output->fd < 0) {
        output->is_socket = S_ISSOCK(file.st_mode);
        output->may_block = S_ISFIFO(file.st_mode) || isatty(inherited);
        output->fd = fcntl(inherited, F_DUPFD_CLOEXEC, 3);
    }
    return output->fd >= 0 ? PXL_OK : failure(errno);
}

static pxl_status open_target(PxOutFile *output, bool hidden) {
    const int inherited = inherited_descriptor(output->target);
    if (inherited >= 0)
        return open_inherited(output, inherited);
    const bool exists = stat(output->target, &output->earlier) == 0;
    if (exists && !S_ISREG(output->earlier.st_mode))
        return open_special(output);
    output->is_file = true;
    /* An empty file has nothing to lose, and may be open in the program that made it. */
    output->replaces = exists && (hidden || output->earlier.st_size > 0);
    if (hidden || output->replaces)
        return open_temporary(output);
    output->created = !exists;
    output->fd = open(output->target, O_WRONLY | O_CLOEXEC | (exists ? 0 : O_CREAT | O_EXCL), 0666);
    return output->fd >= 0 ? PXL_OK : failure(errno);
}

pxl_status px_out_file_open(PxOutFile *output, const char *path, bool hidden) {
    output->fd = -1;
    output->is_file = output->replaces = output->created = false;
    output->is_socket = output->may_block = false;
    output->temporary[0] = '\0';
    output->written = output->whole = output->buffered = 0;
    output->status = PXL_OK;
    if (!follow_links(path, output->target))
        return failure(errno);
    PX_TRY(open_target(output, hidden));
    output->is_open = true;
    return PXL_OK;
}

/* A closed pipe or a file size limit also sends the thread a signal that would end the program.
 * It is held back and taken here, unless the program was holding one of its own. */
static ssize_t write_quietly(int fd, const void *data, size_t bytes) {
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

static void send_all(PxOutFile *output, const uint8_t *data, size_t bytes) {
    while (bytes > 0 && output->status == PXL_OK) {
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
                : write_quietly(output->fd, data, PX_MIN(bytes, most));
        if (count > 0) {
            data += count;
            bytes -= (size_t)count;
            output->written += (uint64_t)count;
        } else if (count < 0 && errno == EAGAIN) {
            output->status = wait_for_room(output);
        } else if (count == 0 || errno != EINTR) {
            output->status = failure(count == 0 ? ENOSPC : errno);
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

pxl_status px_out_file_rewrite(PxOutFile *output, const void *data, size_t bytes) {
    errno = ENOSPC; /* what a short write means */
    if (pwrite(output->fd, data, bytes, 0) != (ssize_t)bytes)
        output->status = failure(errno);
    return output->status;
}

pxl_status px_out_file_commit(PxOutFile *output, bool durable) {
    const bool hidden = output->temporary[0] != '\0';
    int error =
        durable && output->replaces && fsync(output->fd) != 0 && errno != EINVAL ? errno : 0;
    output->is_open = false;
    if (close(output->fd) != 0 && errno != EINTR && error == 0)
        error = errno;
    if (hidden && error == 0 && rename(output->temporary, output->target) != 0)
        error = errno;
    if (hidden && error != 0)
        (void)unlink(output->temporary);
    return error == 0 ? PXL_OK : failure(error);
}

void px_out_file_abandon(PxOutFile *output) {
    if (output->temporary[0] != '\0')
        (void)unlink(output->temporary);
    else if (output->created && output->whole == 0)
        (void)unlink(output->target);
    else if (output->is_file)
        (void)!ftruncate(output->fd, (off_t)output->whole);
    output->is_open = false;
    (void)close(output->fd);
}
