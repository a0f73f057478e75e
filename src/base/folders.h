/* The user's cache folder, and making the folders on a path. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* The path of `name` in `folder` of pixlane's cache. False if the user has no cache folder, or the
 * path is too long. */
bool px_cache_path(char path[PATH_MAX], const char *folder, const char *name);

/* Makes the folder that ends at each slash, from byte `from` of the path on. A failure shows when
 * the caller opens the file. */
void px_make_folders(const char *path, size_t from, mode_t mode);
