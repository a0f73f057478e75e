#include "opencl/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/folders.h"
#include "base/hash.h"

enum { MAX_FILES = 512, MAX_BINARY_BYTES = 64 << 20, ABANDONED_SECONDS = 600 };

/* A driver may crash on a damaged binary, so each is checked before the driver sees it. */
typedef struct Header {
    char magic[8];
    uint64_t key, bytes, hash;
} Header;

static const char unfinished[] = "writing-";

static Header header_for(uint64_t key, const uint8_t *binary, size_t bytes) {
    return (Header){"pxlprg1", key, bytes, px_hash(PX_HASH_START, binary, bytes)};
}

static bool path_of(char path[PATH_MAX], const char *name) {
    return px_cache_path(path, "programs", name);
}

static bool path_of_key(char path[PATH_MAX], uint64_t key) {
    char name[32];
    (void)snprintf(name, sizeof name, "%016llx", (unsigned long long)key);
    return path_of(path, name);
}

static uint8_t *read_binary(int file, uint64_t key, size_t *bytes) {
    Header header;
    struct stat facts;
    if (fstat(file, &facts) != 0 || read(file, &header, sizeof header) != sizeof header ||
        header.bytes - 1 >= MAX_BINARY_BYTES ||
        header.bytes + sizeof header != (uint64_t)facts.st_size)
        return NULL;
    *bytes = (size_t)header.bytes;
    uint8_t *binary = malloc(*bytes);
    if (binary && read(file, binary, *bytes) == (ssize_t)*bytes) {
        const Header expected = header_for(key, binary, *bytes);
        if (memcmp(&header, &expected, sizeof header) == 0)
            return binary;
    }
    free(binary);
    return NULL;
}

uint8_t *px_cl_cache_load(uint64_t key, size_t *bytes) {
    char path[PATH_MAX];
    const int file = path_of_key(path, key) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return NULL;
    uint8_t *binary = read_binary(file, key, bytes);
    close(file);
    return binary;
}

bool px_cl_cache_is_writable(void) {
    char path[PATH_MAX];
    if (!path_of(path, ""))
        return false;
    px_make_folders(path, 1, 0700);
    return access(path, W_OK) == 0;
}

/* Removes what a process that died was writing, and the oldest program if there are too many. */
static void tidy(void) {
    char path[PATH_MAX], oldest[NAME_MAX + 1] = "";
    DIR *folder = path_of(path, "") ? opendir(path) : NULL;
    if (!folder)
        return;
    const time_t now = time(NULL);
    time_t oldest_time = now;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        struct stat facts;
        if (fstatat(dirfd(folder), entry->d_name, &facts, 0) != 0 || !S_ISREG(facts.st_mode))
            continue;
        if (strncmp(entry->d_name, unfinished, strlen(unfinished)) == 0) {
            if (now - facts.st_mtime > ABANDONED_SECONDS)
                unlinkat(dirfd(folder), entry->d_name, 0);
            continue;
        }
        count++;
        if (facts.st_mtime <= oldest_time) {
            oldest_time = facts.st_mtime;
            (void)snprintf(oldest, sizeof oldest, "%s", entry->d_name);
        }
    }
    if (count >= MAX_FILES)
        unlinkat(dirfd(folder), oldest, 0);
    closedir(folder);
}

void px_cl_cache_store(uint64_t key, const uint8_t *binary, size_t bytes) {
    char name[32], temporary[PATH_MAX], path[PATH_MAX];
    (void)snprintf(name, sizeof name, "%sXXXXXX", unfinished);
    tidy();
    const int file =
        path_of(temporary, name) && path_of_key(path, key) ? mkostemp(temporary, O_CLOEXEC) : -1;
    if (file < 0)
        return;
    const Header header = header_for(key, binary, bytes);
    const bool whole = write(file, &header, sizeof header) == sizeof header &&
                       write(file, binary, bytes) == (ssize_t)bytes;
    if (close(file) != 0 || !whole || rename(temporary, path) != 0)
        unlink(temporary);
}

void px_cl_cache_remove(uint64_t key) {
    char path[PATH_MAX];
    if (path_of_key(path, key))
        unlink(path);
}
