/* Hidden files, in which something that can be made again is written before it gets its name.
 *
 * They are called .pixlane-N.tmp, with the lowest N that is free in the folder. The writer holds a
 * lock on the file, so one without a lock was left by a process that died, and is removed. */
#pragma once

#include <sys/types.h>

#include "io/write/target.h"

/* Makes one beside `target`. Returns its descriptor, which holds the lock, or -1 with errno set. */
int px_hidden_create(const char *target, mode_t mode, char path[PX_PATH_BYTES]);
/* Removes those beside `target` that dead processes left. */
void px_hidden_sweep(const char *target);

/* Whether an open file can still be reached by this name. */
bool px_still_has_name(int fd, const char *path);
