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

/* Locks a file until its descriptor is closed. False if another writer holds it. A file system
 * without locks never says so. */
bool px_lock_file(int fd);
