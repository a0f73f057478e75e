#include "io/write/keeper.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/maths.h"
#include "io/read/inputs.h"
#include "io/write/out_file.h"
#include "io/write/own_names.h"

/* A scan remembers this many of the oldest files, and holds twice as many while it runs. */
enum { LISTED = 4096 };
/* A scan is believed for this many times as long as it took. */
enum { SCAN_LIFE = 50 };
/* So much of the disk is kept free, or a sixteenth of a small one, so that no write has to wait for
 * a deletion. */
enum { SPARE_BYTES = 16 << 20 };
enum { MOST_TRIES = 16, FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_CLOEXEC };

/* FAT rounds a file's time to 2 seconds. */
#define COARSE_NS (3 * PX_NS_PER_SECOND)

typedef struct OldFile {
    int64_t age_order; /* lower is older */
    int64_t modified_ns;
    uint64_t bytes;
    char path[]; /* from the root */
} OldFile;

struct PxKeeper {
    const pxl_sink *sink;
    uint64_t limit;
    PxPattern pattern; /* the part below the root */
    PxOwnName kind;
    struct stat newest;
    int64_t start_ns;
    /* That moment by the clock that dates the files, which may be a server's: as it is set now, and
     * as it was for the first file. */
    uint64_t origins_ns[2];
    bool has_begun;

    uint64_t total;     /* of all the files, the newest too */
    int64_t scan_at_ns; /* when the latest scan is too old */
    int64_t unchecked;  /* bytes that may be written before the free space is looked at again */
    bool has_unlisted;  /* another scan may find more to delete */
    bool is_cut;        /* the latest scan found more than it lists */
    bool told_of_size, told_of_failure;
    uint32_t next, count;
    OldFile *oldest[2 * LISTED];
    char root[PX_PATH_BYTES]; /* the folder in which the fields begin, ending in "." */
};

pxl_status px_keeper_create(const pxl_sink *sink, const PxPattern *pattern, bool streams,
                            PxKeeper **created) {
    const char *slash = memrchr(pattern->text, '/', pattern->fixed_length);
    const char *below = slash ? slash + 1 : pattern->text;
    PX_TRY(px_own_names_check(pattern));
    if (strstr(below, "//") || strstr(below, "/./") || strstr(below, "/../"))
        return px_fail(PXL_ERROR_USAGE,
                       "--keep needs a name with no //, /./ or /../ after a field");
    PxKeeper *keeper = *created = calloc(1, sizeof *keeper);
    if (!keeper)
        return px_out_of_memory();
    keeper->sink = sink;
    keeper->start_ns = px_now_ns();
    keeper->origins_ns[0] = keeper->origins_ns[1] = (uint64_t)px_wall_clock_ns();
    keeper->limit = px_sink_options(sink)->keep_bytes;
    keeper->pattern = px_pattern_parse(below, pattern->dated);
    keeper->kind = streams && !pattern->counts ? PX_OWN_STREAM : PX_OWN_FILE;
    /* Each field of the root is a letter, or %% for one. */
    char *to = keeper->root;
    for (const char *text = pattern->text; text < below && to < keeper->root + PX_PATH_BYTES - 2;
         text += px_field_at(text, pattern->dated).length)
        *to++ = *text;
    *to = '.';
    return PXL_OK;
}

static void forget_from(PxKeeper *keeper, uint32_t count) {
    while (keeper->count > count)
        free(keeper->oldest[--keeper->count]);
}

void px_keeper_destroy(PxKeeper *keeper) {
    if (keeper)
        forget_from(keeper, 0);
    free(keeper);
}

/* Where times tie, as on FAT, the shorter name goes first: f9 before f10, and a before a-2. */
static int compare_age(const void *a, const void *b) {
    const OldFile *one = *(OldFile *const *)a, *other = *(OldFile *const *)b;
    if (one->age_order != other->age_order)
        return one->age_order < other->age_order ? -1 : 1;
    const int longer = (int)strlen(one->path) - (int)strlen(other->path);
    return longer ? longer : strcmp(one->path, other->path);
}

static void keep_oldest(PxKeeper *keeper) {
    qsort((void *)keeper->oldest, keeper->count, sizeof(OldFile *), compare_age);
    keeper->is_cut |= keeper->count > LISTED;
    forget_from(keeper, LISTED);
}

static int64_t modified_ns(const struct stat *file) {
    return (int64_t)((uint64_t)file->st_mtim.tv_sec * PX_NS_PER_SECOND +
                     (uint64_t)file->st_mtim.tv_nsec);
}

/* A count alone is the surest order, since a board's clock may start in 1970 each time, and be set
 * later. Otherwise this run's files are the newest, by whichever clock they were written. Of the
 * rest, those from the future are the oldest: the clock has gone back since. */
static int64_t age_order(const PxKeeper *keeper, const struct stat *file, uint64_t count) {
    if (!keeper->pattern.dates)
        return (int64_t)count;
    const int64_t time_ns = modified_ns(file);
    const uint64_t run_ns = (uint64_t)(px_now_ns() - keeper->start_ns + 2 * COARSE_NS);
    int64_t order = time_ns;
    for (size_t i = 0; i < PX_COUNT(keeper->origins_ns); i++) {
        const uint64_t since_ns = (uint64_t)time_ns - keeper->origins_ns[i] + COARSE_NS;
        if (since_ns <= run_ns)
            return INT64_MAX / 2 + (int64_t)since_ns;
        if (i == 0 && (int64_t)since_ns > 0 && time_ns > 0)
            order -= INT64_MAX;
    }
    return order;
}

static void list_file(PxKeeper *keeper, const char *path, const struct stat *file, uint64_t count) {
    const pxl_source *source = px_sink_options(keeper->sink)->source;
    if (source && px_inputs_find(px_source_inputs(source), file))
        return;
    keeper->total += (uint64_t)file->st_size;
    if (file->st_ino == keeper->newest.st_ino && file->st_dev == keeper->newest.st_dev)
        return;
    OldFile *old = malloc(sizeof *old + strlen(path) + 1);
    if (!old)
        return;
    *old = (OldFile){age_order(keeper, file, count), modified_ns(file), (uint64_t)file->st_size};
    memcpy(old->path, path, strlen(path) + 1);
    keeper->oldest[keeper->count++] = old;
    if (keeper->count == PX_COUNT(keeper->oldest))
        keep_oldest(keeper);
}

/* Closes `fd`. The first `length` bytes of `path` lead from the root to that folder. */
// NOLINTNEXTLINE(misc-no-recursion): one level for each folder of the pattern
static void scan_folder(PxKeeper *keeper, int fd, char path[PX_PATH_BYTES], size_t length) {
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    if (!folder) {
        if (fd >= 0)
            (void)close(fd);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *name = entry->d_name;
        const size_t end = length + strlen(name);
        if (end + 1 >= PX_PATH_BYTES || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        memcpy(path + length, name, end - length + 1);
        uint64_t count = 0;
        struct stat file;
        if (px_is_own_name(&keeper->pattern, path, PX_OWN_FOLDER, &count)) {
            path[end] = '/';
            scan_folder(keeper, openat(fd, name, FOLDER_FLAGS | O_NOFOLLOW), path, end + 1);
        } else if (px_is_own_name(&keeper->pattern, path, keeper->kind, &count) &&
                   fstatat(fd, name, &file, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(file.st_mode)) {
            list_file(keeper, path, &file, count);
        }
    }
    closedir(folder);
}

static void scan(PxKeeper *keeper) {
    const int64_t start_ns = px_now_ns();
    char path[PX_PATH_BYTES];
    forget_from(keeper, 0);
    keeper->total = keeper->next = 0;
    keeper->has_unlisted = keeper->is_cut = false;
    scan_folder(keeper, open(keeper->root, FOLDER_FLAGS), path, 0);
    keep_oldest(keeper);
    keeper->scan_at_ns = start_ns + SCAN_LIFE * (px_now_ns() - start_ns);
}

/* Deletes the file at `rest` of its path, and the folders that this empties. Closes `folder`. True
 * if the file is gone. One that has changed since the scan is left. */
// NOLINTNEXTLINE(misc-no-recursion): one level for each folder of the pattern
static bool delete_below(PxKeeper *keeper, int folder, const OldFile *old, char *rest) {
    if (folder < 0)
        return errno == ENOENT;
    char *slash = strchr(rest, '/');
    struct stat file;
    bool gone = false;
    if (slash) {
        *slash = '\0';
        gone =
            delete_below(keeper, openat(folder, rest, FOLDER_FLAGS | O_NOFOLLOW), old, slash + 1);
        if (gone)
            (void)unlinkat(folder, rest, AT_REMOVEDIR);
    } else if (fstatat(folder, rest, &file, AT_SYMLINK_NOFOLLOW) != 0) {
        gone = errno == ENOENT;
    } else if (S_ISREG(file.st_mode) && modified_ns(&file) == old->modified_ns &&
               !px_is_being_written(folder, rest)) {
        gone = unlinkat(folder, rest, 0) == 0;
        if (!gone && !keeper->told_of_failure)
            px_sink_note(keeper->sink, "--keep cannot delete %s: %s", rest, strerror(errno));
        keeper->told_of_failure |= !gone;
    }
    (void)close(folder);
    return gone;
}

static bool can_go_on(const PxKeeper *keeper) {
    return keeper->next < keeper->count || keeper->has_unlisted;
}

/* Deletes the oldest file, or else scans for more. Returns the file if it is gone. */
static const OldFile *take_step(PxKeeper *keeper) {
    if (keeper->next == keeper->count) {
        scan(keeper);
        return NULL;
    }
    OldFile *old = keeper->oldest[keeper->next++];
    if (!delete_below(keeper, open(keeper->root, FOLDER_FLAGS), old, old->path))
        return NULL;
    keeper->total -= PX_MIN(keeper->total, old->bytes);
    keeper->has_unlisted |= keeper->is_cut;
    return old;
}

/* Deletes until the files are within the limit, and `wanted` bytes are freed. False if it deleted
 * none. Someone may have moved files away, so an old scan is not trusted. */
static bool delete_oldest(PxKeeper *keeper, uint64_t wanted) {
    bool deleted = false;
    if (px_now_ns() >= keeper->scan_at_ns)
        scan(keeper);
    for (uint64_t freed = 0;
         (keeper->total > keeper->limit || freed < wanted) && can_go_on(keeper);) {
        const OldFile *old = take_step(keeper);
        freed += old ? old->bytes : 0;
        deleted |= old != NULL;
    }
    return deleted;
}

void px_keeper_begin_file(PxKeeper *keeper, int fd) {
    if (!keeper)
        return;
    (void)fstat(fd, &keeper->newest);
    keeper->origins_ns[0] =
        (uint64_t)modified_ns(&keeper->newest) - (uint64_t)(px_now_ns() - keeper->start_ns);
    if (!keeper->has_begun)
        keeper->origins_ns[1] = keeper->origins_ns[0];
    keeper->has_begun = keeper->has_unlisted = true;
}

void px_keeper_count(PxKeeper *keeper, uint64_t bytes, uint64_t replaced) {
    if (!keeper)
        return;
    keeper->total += bytes - PX_MIN(replaced, keeper->total);
    /* A small file takes a whole block. */
    keeper->unchecked -= (int64_t)PX_MAX(bytes, 4096U);
}

bool px_keeper_is_due(const PxKeeper *keeper) {
    return keeper && (keeper->unchecked < 0 || (keeper->total > keeper->limit &&
                                                (can_go_on(keeper) || !keeper->told_of_size)));
}

void px_keeper_tidy(PxKeeper *keeper) {
    if (!px_keeper_is_due(keeper))
        return;
    uint64_t wanted = 0;
    struct statvfs disk;
    if (keeper->unchecked < 0) {
        keeper->unchecked = SPARE_BYTES / 2;
        if (statvfs(keeper->root, &disk) == 0 && disk.f_blocks > 0) {
            const uint64_t spare =
                PX_MIN((uint64_t)disk.f_blocks * disk.f_frsize / 16, (uint64_t)SPARE_BYTES);
            wanted = spare - PX_MIN((uint64_t)disk.f_bavail * disk.f_frsize, spare);
            keeper->unchecked = (int64_t)spare / 2;
        }
    }
    (void)delete_oldest(keeper, wanted);
    if (keeper->total > keeper->limit && !keeper->told_of_size) {
        px_sink_note(keeper->sink, "the files are over --keep, and none of them can be deleted; "
                                   "the newest always stays, so make them shorter with --split");
        keeper->told_of_size = true;
    }
}

bool px_keeper_make_room(PxKeeper *keeper, int error, uint32_t *tries) {
    return keeper && (error == ENOSPC || error == EDQUOT) && ++*tries <= MOST_TRIES &&
           delete_oldest(keeper, 1);
}
