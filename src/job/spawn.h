#pragma once

#include <sys/types.h>

/* Starts `program`, found as by execvp, with no shell and no arguments, in a process group of its
 * own. It reads `input`, and both its outputs go to standard error. It inherits no other descriptor
 * and no blocked or ignored signal. Returns an error number, or 0. */
int px_spawn(const char *program, const char *input, pid_t *pid);
