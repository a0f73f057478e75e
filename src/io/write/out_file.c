#include "io/write/out_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/maths.h"
#include "io/path.h"
#include "io/write/hidden.h"

enum { FIFO_WAIT_MS = 10, MOST_NAMES = 1000000 };
enum { GET_OPEN_FILE_LOCK = 36, SET_OPEN_FILE_LOCK = 37 }; /* older headers lack F_OFD_* */

pxl_status px_out_file_check(const char *path) {
    char target[PX_PATH_BYTES];
    struct stat file;
    if (!px_follow_links(path, target))
        return px_write_failure(errno);
    if (px_inherited_descriptor(target) >= 0)
        return PXL_OK;
    const bool exists = stat(target, &file) == 0;
    if (exists && S_ISDIR(file.st_mode))
        return px_fail(PXL_ERROR_IO, "it is a folder (directory); name a file in it, as in "
                                     "'FOLDER/{name}.jpg'");
    if (exists ? access(target, W_OK) != 0 : errno != ENOENT)
        return px_write_failure(errno);
    if ((!exists || S_ISREG(file.st_mode)) &&
        (!px_replace_base(target, ".") || access(target, W_OK | X_OK) != 0))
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
            return px_write_failure(errno);
        if (px_sink_cancelled(output->sink))
            return px_fail(PXL_INTERRUPTED, "interrupted");
        (void)poll(NULL, 0, FIFO_WAIT_MS);
    }
}

/* A blocked write could not be cancelled. Setting O_NONBLOCK on an inherited descriptor would set
 * it for other processes too, so a pipe is opened anew, which gives it flags of its own. */
static pxl_status open_inherited(PxOutFile *output, int inherited) {
    struct stat file;
    if (fstat(inherited, &file) != 0)
        return px_write_failure(errno);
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
    return output->fd >= 0 ? PXL_OK : px_write_failure(errno);
}

static pxl_status fail_in_use(void) {
    return px_fail(PXL_ERROR_IO, "another job is writing it; give each its own name");
}

/* Keeps other jobs off a stream's file until the descriptor is closed. False if one is at it.
 * Unlike flock, this kind of lock does not collide with a script that runs the job under flock(1).
 * It needs Linux 3.15; without it, or on a file system without locks, the file goes unguarded. */
static bool lock_stream(int fd, short type) {
    if (fcntl(fd, SET_OPEN_FILE_LOCK, &(struct flock){.l_type = type}) != 0)
        return errno != EAGAIN && errno != EACCES;
    /* A read lock admits other readers, so they are looked for. */
    struct flock other = {.l_type = F_WRLCK};
    return fcntl(fd, GET_OPEN_FILE_LOCK, &other) != 0 || other.l_type == F_UNLCK;
}

bool px_is_being_written(int folder, const char *name) {
    const int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW);
    if (fd < 0)
        return false;
    struct flock other = {.l_type = F_RDLCK};
    const bool locked = fcntl(fd, GET_OPEN_FILE_LOCK, &other) == 0 && other.l_type != F_UNLCK;
    (void)close(fd);
    return locked;
}

/* Keeps other jobs off a stream's file while this one prepares its replacement. */
static pxl_status hold_file(PxOutFile *output, const char *path) {
    if (output->held >= 0)
        (void)close(output->held);
    output->held = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    return output->held < 0 || lock_stream(output->held, F_RDLCK) ? PXL_OK : fail_in_use();
}

/* The target's name with `tag` and, from 2 on, "-NUMBER" before its extension. */
static bool name_beside(const char *target, const char *tag, uint32_t number, char *path) {
    enum { ROOM_FOR_SUFFIX = 32 };
    const char *base = px_base_name(target), *extension = base + px_stem_length(target);
    const int stem = (int)PX_MIN(px_stem_length(target), (size_t)NAME_MAX - ROOM_FOR_SUFFIX);
    char suffix[16] = "", name[PX_PATH_BYTES];
    if (number > 1)
        (void)snprintf(suffix, sizeof suffix, "-%u", number);
    (void)snprintf(name, sizeof name, "%.*s%s%s%s", stem, base, tag, suffix, extension);
    memcpy(path, target, strlen(target) + 1);
    return px_replace_base(path, name);
}

/* Makes a visible file beside the target, and leaves its name in `draft`. */
static pxl_status create_beside(PxOutFile *output, mode_t permissions) {
    const bool for_good = output->mode == PX_OUT_KEEPING;
    for (uint32_t number = for_good ? 2 : 1; number < MOST_NAMES; number++) {
        if (!name_beside(output->target, for_good ? "" : ".new", number, output->draft))
            break;
        output->fd = open(output->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
        if (output->fd >= 0)
            return lock_stream(output->fd, F_WRLCK) ? PXL_OK : fail_in_use();
        if (errno != EEXIST)
            break;
        if (for_good) /* the job that is at work on this name may have moved beside it too */
            PX_TRY(hold_file(output, output->draft));
    }
    return px_write_failure(errno);
}

static pxl_status open_beside_for_good(PxOutFile *output) {
    PX_TRY(hold_file(output, output->target));
    PX_TRY(create_beside(output, 0666));
    memcpy(output->target, output->draft, sizeof output->target);
    output->draft[0] = '\0';
    output->created = output->moved = true;
    return PXL_OK;
}

static pxl_status open_draft(PxOutFile *output) {
    if (output->replaces && access(output->target, W_OK) != 0)
        return px_write_failure(errno);
    if (output->mode != PX_OUT_STILL)
        PX_TRY(hold_file(output, output->target));
    const mode_t permissions = output->replaces ? 0600 : 0666;
    if (output->mode == PX_OUT_RECORDING) {
        PX_TRY(create_beside(output, permissions));
    } else {
        if (!output->has_swept)
            px_hidden_sweep(output->target);
        output->has_swept = true;
        output->fd = px_hidden_create(output->target, permissions, output->draft);
        if (output->fd < 0)
            return px_write_failure(errno);
    }
    if (output->replaces) {
        /* Only root may give a file away, and not every file system has owners or modes. */
        if (fchown(output->fd, output->earlier.st_uid, output->earlier.st_gid) != 0)
            (void)!fchown(output->fd, (uid_t)-1, output->earlier.st_gid);
        (void)fchmod(output->fd, output->earlier.st_mode & 0777);
    }
    return PXL_OK;
}

static pxl_status open_directly(PxOutFile *output, bool exists) {
    output->created = !exists;
    output->fd = open(output->target, O_WRONLY | O_CLOEXEC | (exists ? 0 : O_CREAT | O_EXCL), 0666);
    if (output->fd < 0)
        return errno == EEXIST ? fail_in_use() : px_write_failure(errno);
    if (exists && output->keeper) /* which reads the clock from it */
        (void)futimens(output->fd, NULL);
    return lock_stream(output->fd, F_WRLCK) ? PXL_OK : fail_in_use();
}

static pxl_status open_target(PxOutFile *output) {
    /* Opening one of these by name would cut short a file that the shell opened for appending. */
    const int inherited = px_inherited_descriptor(output->target);
    if (inherited >= 0)
        return open_inherited(output, inherited);
    const bool exists = stat(output->target, &output->earlier) == 0;
    if (exists && !S_ISREG(output->earlier.st_mode))
        return open_special(output);
    output->is_file = true;
    /* An empty file has nothing to lose, and may be open in the program that made it. */
    if (output->mode != PX_OUT_STILL && (!exists || output->earlier.st_size == 0))
        return open_directly(output, exists);
    if (output->mode == PX_OUT_KEEPING)
        return open_beside_for_good(output);
    output->replaces = exists;
    return open_draft(output);
}

static void close_descriptors(PxOutFile *output) {
    if (output->fd >= 0)
        (void)close(output->fd);
    if (output->held >= 0)
        (void)close(output->held);
    output->is_open = false;
}

pxl_status px_out_file_open(PxOutFile *output, const char *path, PxOutMode mode) {
    output->mode = mode;
    output->fd = output->held = -1;
    output->is_file = output->replaces = output->created = output->moved = false;
    output->is_socket = output->may_block = false;
    output->draft[0] = '\0';
    output->written = output->whole = output->buffered = 0;
    output->status = PXL_OK;
    if (!px_follow_links(path, output->target))
        return px_write_failure(errno);
    const pxl_status status = open_target(output);
    output->is_open = status == PXL_OK;
    if (!output->is_open)
        close_descriptors(output);
    return status;
}

bool px_out_file_was_deleted(const PxOutFile *output) {
    struct stat file;
    return output->is_file && fstat(output->fd, &file) == 0 && file.st_nlink == 0;
}

const char *px_out_file_kept_as(const PxOutFile *output) {
    const bool kept =
        output->mode == PX_OUT_RECORDING && output->draft[0] != '\0' && output->whole > 0;
    return kept ? output->draft : NULL;
}

/* A network file system reports write errors when a descriptor is closed. A duplicate is closed for
 * that, because the file must stay locked until it has been renamed. */
static bool flush_to_file_system(int fd) {
    const int duplicate = fcntl(fd, F_DUPFD_CLOEXEC, 3);
    return duplicate >= 0 && (close(duplicate) == 0 || errno == EINTR);
}

/* Someone may move a visible draft away. It then stays where they put it. */
static void forget_moved_draft(PxOutFile *output) {
    if (output->mode == PX_OUT_RECORDING && output->draft[0] != '\0' &&
        !px_still_has_name(output->fd, output->draft))
        output->draft[0] = '\0';
}

pxl_status px_out_file_commit(PxOutFile *output, bool durable) {
    forget_moved_draft(output);
    if ((durable && output->replaces && fsync(output->fd) != 0 && errno != EINVAL) ||
        (output->is_file && !flush_to_file_system(output->fd)) ||
        (output->draft[0] != '\0' && rename(output->draft, output->target) != 0)) {
        const int error = errno;
        px_out_file_abandon(output);
        return px_write_failure(error);
    }
    output->draft[0] = '\0';
    close_descriptors(output);
    return PXL_OK;
}

void px_out_file_abandon(PxOutFile *output) {
    forget_moved_draft(output);
    const bool has_draft = output->draft[0] != '\0';
    if (px_out_file_was_deleted(output))
        output->whole = 0; /* and its name may be another file's by now */
    else if (has_draft && !px_out_file_kept_as(output))
        (void)unlink(output->draft);
    else if (output->created && output->whole == 0)
        (void)unlink(output->target);
    else if (output->is_file)
        (void)!ftruncate(output->fd, (off_t)output->whole);
    close_descriptors(output);
}
