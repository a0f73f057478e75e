#include "io/write/hidden.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A number is in use only while someone writes, so a folder seldom has more than a few. */
enum { SWEPT_NUMBERS = 2 * PXL_MAX_OUTPUTS, MOST_NUMBERS = 100000 };

/* A file system without locks counts as granting them. */
static bool take_lock(int fd) {
    return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static bool name_hidden(const char *target, uint32_t number, char *path) {
    char name[32];
    (void)snprintf(name, sizeof name, ".pixlane-%u.tmp", number);
    memcpy(path, target, strlen(target) + 1);
    return px_replace_base(path, name);
}

bool px_still_has_name(int fd, const char *path) {
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && lstat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

/* Between opening and locking, another process may have renamed or removed the file. */
static void remove_if_dead(const char *path) {
    const int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return;
    if (flock(fd, LOCK_EX | LOCK_NB) == 0 && px_still_has_name(fd, path))
        (void)unlink(path);
    (void)close(fd);
}

void px_hidden_sweep(const char *target) {
    char path[PX_PATH_BYTES];
    for (uint32_t number = 0; number < SWEPT_NUMBERS && name_hidden(target, number, path); number++)
        remove_if_dead(path);
}

int px_hidden_create(const char *target, mode_t mode, char path[PX_PATH_BYTES]) {
    for (uint32_t number = 0; number < MOST_NUMBERS; number++) {
        if (!name_hidden(target, number, path))
            return -1;
        const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (fd < 0 && errno != EEXIST)
            return -1;
        if (fd < 0)
            remove_if_dead(path);
        else if (take_lock(fd) && px_still_has_name(fd, path))
            return fd;
        else
            (void)close(fd); /* another process took it for dead, and removes it */
    }
    errno = EEXIST;
    return -1;
}
