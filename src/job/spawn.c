#include "job/spawn.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The library's own descriptors close on exec, but a driver's or the application's need not. */
static void close_others(posix_spawn_file_actions_t *actions) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        const int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO)
            posix_spawn_file_actions_addclose(actions, fd);
    }
    closedir(folder);
}

static int spawn_reading(const char *program, int input, pid_t *pid) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    int error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    close_others(&actions);
    char name[PATH_MAX];
    (void)snprintf(name, sizeof name, "%s", program);
    char *const arguments[] = {name, NULL};
    if (!error)
        error = posix_spawnp(pid, program, &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* The pipe is filled first, so a program that reads nothing cannot block or signal this one. */
int px_spawn(const char *program, const char *input, pid_t *pid) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    const size_t bytes = strlen(input);
    const bool fits =
        fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0 && write(ends[1], input, bytes) == (ssize_t)bytes;
    (void)close(ends[1]);
    const int error = fits ? spawn_reading(program, ends[0], pid) : EMSGSIZE;
    (void)close(ends[0]);
    return error;
}
