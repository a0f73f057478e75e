/* A disk that can be slow, full or broken. It sees the library's fsync, unlinkat and write. */
#pragma once

#include <semaphore.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum DiskCall { DISK_SYNC = 1, DISK_DELETE, DISK_WRITE } DiskCall;

/* Set it before a job runs. */
typedef struct Disk {
    /* The first such call, after `passes` of them, posts `entered` and waits for `gate`. */
    DiskCall slow;
    _Atomic unsigned passes;
    sem_t entered, gate;

    const char *folder; /* if set, its files may total `capacity` bytes */
    size_t capacity;
    _Atomic bool sync_fails;

    /* `f` for each sync of a file, and `d` of a folder. A test may add its own letters. */
    char diary[256];
} Disk;

extern Disk disk;

void disk_reset(void);
void disk_note(char letter);
/* Of the regular files directly in it. */
size_t bytes_in_folder(const char *path);
