#include "cli/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/signals.h"

static pxl_status fail_log(Log *log) {
    if (errno == EPIPE || errno == EINTR)
        return PXL_END;
    if (!log->failed)
        say_error("%s: cannot write the log: %s", log->args->log, strerror(errno));
    log->failed = true;
    return PXL_ERROR_IO;
}

static bool open_log(Log *log) {
    const char *path = log->args->log;
    /* Opening a standard stream by name would empty a file that the shell appends to. */
    if (is_standard_output(path) || strcmp(path, "/dev/stderr") == 0)
        log->fd =
            fcntl(is_standard_output(path) ? STDOUT_FILENO : STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
    else
        log->fd =
            open(path, O_WRONLY | O_CREAT | (log->appends ? O_APPEND : O_TRUNC) | O_CLOEXEC, 0666);
    log->is_open = log->fd >= 0;
    struct stat file;
    if (!log->is_open || fstat(log->fd, &file) != 0)
        return false;
    log->is_file = S_ISREG(file.st_mode);
    log->line = open_memstream(&log->text, &log->bytes);
    return log->line != NULL;
}

/* After a signal, a reader that takes nothing for 3 seconds is given up on. */
static bool wait_for_room(int fd) {
    enum { WAIT_MS = 100, PATIENCE = 3000 / WAIT_MS };
    for (uint32_t waits = 0; waits < PATIENCE; waits += stop_requested())
        if (poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, WAIT_MS) > 0)
            return true;
    errno = EINTR;
    return false;
}

/* A full disk must not leave half a line. */
static void take_back(int fd, size_t bytes) {
    const int error = errno;
    const off_t end = lseek(fd, 0, SEEK_CUR);
    if (bytes > 0 && end >= 0 && ftruncate(fd, end - (off_t)bytes) == 0)
        (void)lseek(fd, end - (off_t)bytes, SEEK_SET);
    errno = error;
}

/* Pieces of PIPE_BUF bytes fit a pipe that has room, so no write blocks. */
static bool write_line(const Log *log) {
    for (size_t done = 0; done < log->bytes;) {
        const size_t left = log->bytes - done;
        if (!log->is_file && !wait_for_room(log->fd))
            return false;
        const ssize_t count =
            write(log->fd, log->text + done, log->is_file || left < PIPE_BUF ? left : PIPE_BUF);
        if (count < 0) {
            take_back(log->fd, done);
            return false;
        }
        done += (size_t)count;
    }
    return true;
}

pxl_status log_frame(Log *log, const pxl_packet *input, const pxl_result *results) {
    if (!log->is_open && !open_log(log))
        return fail_log(log);
    rewind(log->line);
    print_log_line(log->line, log, input, results);
    return fflush(log->line) == 0 && !ferror(log->line) && write_line(log) ? PXL_OK : fail_log(log);
}

pxl_status log_close(Log *log) {
    if (log->line)
        (void)fclose(log->line);
    free(log->text);
    return log->is_open && close(log->fd) != 0 ? fail_log(log) : PXL_OK;
}
