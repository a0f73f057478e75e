#include "base/folders.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool px_cache_path(char path[PATH_MAX], const char *folder, const char *name) {
    const char *root = secure_getenv("XDG_CACHE_HOME"), *below = "";
    if (!root || root[0] != '/') {
        root = secure_getenv("HOME");
        below = "/.cache";
    }
    return root && root[0] == '/' &&
           snprintf(path, PATH_MAX, "%s%s/pixlane/%s/%s", root, below, folder, name) < PATH_MAX;
}

void px_make_folders(const char *path, size_t from, mode_t mode) {
    char folder[PATH_MAX];
    for (const char *slash = strchr(path + from, '/'); slash; slash = strchr(slash + 1, '/'))
        if (snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path) < PATH_MAX)
            (void)mkdir(folder, mode);
}
