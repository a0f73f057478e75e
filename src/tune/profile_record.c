#include "tune/profile_record.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/folders.h"
#include "base/hash.h"

/* Pipelines that follow one entry at once each take the first file that is free. */
enum { MOST_FILES = 64 };

typedef enum Place { IN_CACHE, BESIDE_PROFILE, PLACE_COUNT } Place;

/* A file's content. Any values are harmless. */
typedef struct Content {
    uint64_t entry, boot; /* hashes */
    PxClTrace trace;
    uint32_t notes_crashes;
    uint32_t state_at_last_death;
} Content;

struct PxRecord {
    int file;
    Content *content;
};

static uint64_t hash_text(uint64_t hash, const char *text) {
    return px_hash(hash, text, strlen(text) + 1);
}

static uint64_t hash_boot(void) {
    char id[40] = "";
    const int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        (void)!read(file, id, sizeof id - 1);
        close(file);
    }
    return id[0] != '\0' ? hash_text(PX_HASH_START, id) : 0;
}

/* A job's files have this name and a number. */
static bool name_files(Place place, const char *profile, const PxProfileKey *key, PxPath stem) {
    PxPath real;
    if (!realpath(profile, real))
        return false;
    const uint64_t job = hash_text(
        hash_text(hash_text(hash_text(PX_HASH_START, real), key->job), key->kernels), key->version);
    char name[32];
    (void)snprintf(name, sizeof name, "%016" PRIx64, job);
    const bool named = place == IN_CACHE
                           ? px_cache_path(stem, "runs", name)
                           : snprintf(stem, sizeof(PxPath), "%s.runs/%s", real, name) < PATH_MAX;
    return named && strlen(stem) < PATH_MAX - 8;
}

static void name_file(const char *stem, uint32_t number, PxPath path) {
    (void)snprintf(path, sizeof(PxPath), "%.*s-%u", PATH_MAX - 16, stem, number);
}

static int open_file(const char *stem, uint32_t number, int flags) {
    PxPath path;
    name_file(stem, number, path);
    return open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
}

/* Zeroed unless it is about this entry, which a new tuning changes. */
static void read_content(int file, const Content *now, Content *old) {
    if (pread(file, old, sizeof *old, 0) != sizeof *old || old->entry != now->entry)
        memset(old, 0, sizeof *old);
}

/* The call that the process died in, or 0 if the cause lies elsewhere. A new boot means that the
 * power was cut. */
static uint32_t state_at_death(const Content *old, const Content *now) {
    const bool same_boot = old->boot == now->boot && now->boot != 0;
    if (!same_boot || old->trace.ending == PX_CL_ENDING_STOPPED)
        return 0;
    return px_cl_is_in_driver(old->trace.state) ? old->trace.state : 0;
}

/* SIGKILL leaves the same trace as a crash that nobody saw. It rarely lands in a short call, and
 * hardly ever twice running in the very same one. Two kills in a build count too: that is how a
 * compiler that exhausts the board's memory ends. */
static bool blames_driver(const Content *old, const Content *now) {
    const uint32_t state = state_at_death(old, now);
    if (state == 0)
        return false;
    return state == old->state_at_last_death ||
           (px_cl_where(state) >= PX_CL_IN_CALL && !old->notes_crashes &&
            old->trace.ending == PX_CL_ENDING_UNSEEN);
}

/* A verdict is written down, so that it holds after the next boot too. */
static bool any_crashed(const char *stem, const Content *now) {
    bool crashed = false;
    for (uint32_t number = 0; number < MOST_FILES && !crashed; number++) {
        const int file = open_file(stem, number, O_RDWR);
        if (file < 0)
            break;
        Content old;
        const bool is_dead = flock(file, LOCK_SH | LOCK_NB) == 0;
        read_content(file, now, &old);
        crashed = old.trace.ending == PX_CL_ENDING_BY_DRIVER;
        if (!crashed && is_dead && blames_driver(&old, now)) {
            crashed = true;
            old.trace.ending = PX_CL_ENDING_BY_DRIVER;
            (void)!pwrite(file, &old, sizeof old, 0);
        }
        close(file);
    }
    return crashed;
}

static int lock_free_file(const char *stem) {
    px_make_folders(stem, 1, 0777);
    for (uint32_t number = 0; number < MOST_FILES; number++) {
        const int file = open_file(stem, number, O_RDWR | O_CREAT);
        if (file < 0 || flock(file, LOCK_EX | LOCK_NB) == 0)
            return file;
        close(file);
    }
    errno = EBUSY;
    return -1;
}

/* The content is written before it is mapped, so that a full disk is an error and not a signal. */
static bool start(PxRecord *record, const char *stem, Content *now) {
    record->file = lock_free_file(stem);
    if (record->file < 0)
        return false;
    Content old;
    read_content(record->file, now, &old);
    now->state_at_last_death = state_at_death(&old, now);
    void *mapping = MAP_FAILED;
    if (pwrite(record->file, now, sizeof *now, 0) == sizeof *now)
        mapping = mmap(NULL, sizeof *now, PROT_READ | PROT_WRITE, MAP_SHARED, record->file, 0);
    record->content = mapping;
    if (mapping != MAP_FAILED && px_cl_trace_add(&record->content->trace))
        return true;
    const int cause = mapping == MAP_FAILED ? errno : EBUSY;
    if (mapping != MAP_FAILED)
        munmap(mapping, sizeof *now);
    close(record->file);
    errno = cause;
    return false;
}

pxl_status px_record_open(const char *profile, const PxEntry *entry, bool notes_crashes,
                          PxRecord **opened, bool *crashed) {
    char text[PX_ENTRY_BYTES];
    px_entry_format(entry, text);
    Content now = {hash_text(PX_HASH_START, text), hash_boot(), .notes_crashes = notes_crashes};
    PxPath stem;
    *opened = NULL;
    *crashed = false;
    for (Place place = IN_CACHE; place < PLACE_COUNT && !*crashed; place++)
        *crashed = name_files(place, profile, &entry->key, stem) && any_crashed(stem, &now);
    if (*crashed)
        return PXL_OK;
    PxRecord *record = malloc(sizeof *record);
    for (Place place = IN_CACHE; record && place < PLACE_COUNT; place++) {
        if (name_files(place, profile, &entry->key, stem) && start(record, stem, &now)) {
            *opened = record;
            return PXL_OK;
        }
    }
    const int cause = errno;
    free(record);
    return px_fail(PXL_ERROR_IO,
                   "a crash of the OpenCL driver would not be remembered: %s; set XDG_CACHE_HOME "
                   "to a writable folder",
                   strerror(cause));
}

PxClTrace *px_record_trace(const PxRecord *record) {
    return record ? &record->content->trace : NULL;
}

/* Outside the driver the trace's state is 0 already, and that is all that a clean end leaves. */
void px_record_close(PxRecord *record) {
    if (!record)
        return;
    px_cl_trace_remove(&record->content->trace);
    munmap(record->content, sizeof *record->content);
    close(record->file);
    free(record);
}

void px_record_clear(const char *profile, const PxProfileKey *key) {
    PxPath stem, path;
    for (Place place = IN_CACHE; place < PLACE_COUNT; place++) {
        for (uint32_t number = 0; number < MOST_FILES; number++) {
            if (number == 0 && !name_files(place, profile, key, stem))
                break;
            name_file(stem, number, path);
            if (unlink(path) != 0)
                break;
        }
    }
}
