#include "io/write/target.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/path.h"

enum { MOST_LINKS = 40 };

int px_inherited_descriptor(const char *path) {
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
    return px_inherited_descriptor(path) == STDOUT_FILENO;
}

bool px_replace_base(char path[PX_PATH_BYTES], const char *name) {
    const size_t kept = name[0] == '/' ? 0 : (size_t)(px_base_name(path) - path);
    if (kept + strlen(name) >= PX_PATH_BYTES) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path + kept, name, strlen(name) + 1);
    return true;
}

bool px_follow_links(const char *path, char target[PX_PATH_BYTES]) {
    char link[PX_PATH_BYTES];
    target[0] = '\0';
    if (!px_replace_base(target, path))
        return false;
    for (uint32_t count = 0; count < MOST_LINKS; count++) {
        const ssize_t length =
            px_inherited_descriptor(target) >= 0 ? -1 : readlink(target, link, sizeof link - 1);
        if (length < 0)
            return true;
        link[length] = '\0';
        if (!px_replace_base(target, link))
            return false;
    }
    errno = ELOOP;
    return false;
}

static bool look_at(const char *target, struct stat *file) {
    const int inherited = px_inherited_descriptor(target);
    return (inherited >= 0 ? fstat(inherited, file) : stat(target, file)) == 0;
}

static bool same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Cuts the last part off, so that "a/b" becomes "a", and "a" becomes ".". False at "." and "/". */
static bool go_to_folder(char *path) {
    size_t length = (size_t)(px_base_name(path) - path);
    if (path[length] == '\0' || strcmp(path, ".") == 0)
        return false;
    while (length > 1 && path[length - 1] == '/')
        length--;
    if (length == 0)
        path[length++] = '.';
    path[length] = '\0';
    return true;
}

bool px_same_target(const char *a, const char *b) {
    char first[PX_PATH_BYTES], second[PX_PATH_BYTES];
    struct stat one, other;
    if (!px_follow_links(a, first) || !px_follow_links(b, second))
        return false;
    const int inherited = px_inherited_descriptor(first);
    if (inherited >= 0 && inherited == px_inherited_descriptor(second))
        return true;
    /* Two names for a terminal or a pipe are no mistake, as with standard output and error. */
    if (look_at(first, &one) && look_at(second, &other) && S_ISREG(one.st_mode))
        return same_inode(&one, &other);
    /* A pattern's folders may be yet to be made too, so this climbs to ones that exist. */
    while (strcmp(px_base_name(first), px_base_name(second)) == 0 && go_to_folder(first) &&
           go_to_folder(second))
        if (look_at(first, &one) && look_at(second, &other))
            return same_inode(&one, &other);
    return false;
}
