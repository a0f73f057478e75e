#include "disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

Disk disk;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
int __wrap_fsync(int fd);
int __real_unlinkat(int folder, const char *name, int flags);
int __wrap_unlinkat(int folder, const char *name, int flags);
ssize_t __real_write(int fd, const void *data, size_t bytes);
ssize_t __wrap_write(int fd, const void *data, size_t bytes);

void disk_reset(void) {
    memset(&disk, 0, sizeof disk);
    sem_init(&disk.entered, 0, 0);
    sem_init(&disk.gate, 0, 0);
}

void disk_note(char letter) {
    const size_t length = strlen(disk.diary);
    if (length + 1 < sizeof disk.diary)
        disk.diary[length] = letter;
}

size_t bytes_in_folder(const char *path) {
    DIR *folder = opendir(path);
    size_t bytes = 0;
    struct stat file;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (fstatat(dirfd(folder), entry->d_name, &file, 0) == 0 && S_ISREG(file.st_mode))
            bytes += (size_t)file.st_size;
    if (folder)
        closedir(folder);
    return bytes;
}

static void take_time(DiskCall call) {
    if (disk.slow != call || disk.passes-- != 0)
        return;
    sem_post(&disk.entered);
    sem_wait(&disk.gate);
}

int __wrap_fsync(int fd) {
    struct stat file;
    take_time(DISK_SYNC);
    disk_note(fstat(fd, &file) == 0 && S_ISDIR(file.st_mode) ? 'd' : 'f');
    errno = EIO;
    return disk.sync_fails ? -1 : 0;
}

int __wrap_unlinkat(int folder, const char *name, int flags) {
    take_time(DISK_DELETE);
    return __real_unlinkat(folder, name, flags);
}

/* Check's own file has no name, and is left alone. */
ssize_t __wrap_write(int fd, const void *data, size_t bytes) {
    struct stat file;
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) || file.st_nlink == 0)
        return __real_write(fd, data, bytes);
    take_time(DISK_WRITE);
    const size_t room = disk.folder ? disk.capacity - bytes_in_folder(disk.folder) : bytes;
    errno = ENOSPC;
    return room == 0 ? -1 : __real_write(fd, data, bytes < room ? bytes : room);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
