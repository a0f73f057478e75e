/* Where profiles lie, and reading and replacing them. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/folders.h"
#include "base/hash.h"
#include "tune/profile_record.h"

enum { MOST_BYTES = 4 << 20, LOCK_TRIES = 3000, LOCK_PAUSE_NS = 10000000 };

void px_profile_path(const char *named, PxPath path) {
    const char *chosen = getenv("PIXLANE_PROFILE"), *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME"), *rest = "";
    if (named || (chosen && chosen[0] != '\0')) {
        chosen = named ? named : chosen;
    } else if (cache && cache[0] == '/') {
        chosen = cache;
        rest = "/pixlane/profile";
    } else if (home && home[0] != '\0') {
        chosen = home;
        rest = "/.cache/pixlane/profile";
    }
    (void)snprintf(path, sizeof(PxPath), "%s%s", chosen ? chosen : "", rest);
}

/* ---- Reading ---- */

/* Windows tools save UTF-16. Entries are ASCII, so other characters can only be in comments. */
static void narrow_utf16(PxText *text) {
    const bool big = text->bytes >= 2 && memcmp(text->data, "\xfe\xff", 2) == 0;
    if (!big && (text->bytes < 2 || memcmp(text->data, "\xff\xfe", 2) != 0))
        return;
    text->bytes = text->bytes / 2 - 1;
    for (size_t i = 0; i < text->bytes; i++) {
        const char *unit = text->data + 2 + 2 * i;
        text->data[i] = unit[big];
        if (unit[!big] != 0 || (unit[big] & 0x80) != 0)
            text->data[i] = '?';
    }
    text->data[text->bytes] = '\0';
}

static pxl_status check_file(int file, struct stat *facts) {
    if (fstat(file, facts) != 0)
        return px_fail(PXL_ERROR_IO, "%s", strerror(errno));
    if (!S_ISREG(facts->st_mode) && !S_ISCHR(facts->st_mode))
        return px_fail(PXL_ERROR_IO, "it is not a regular file");
    if (facts->st_size > MOST_BYTES)
        return px_fail(PXL_ERROR_IO, "it is past the limit of %d MiB", MOST_BYTES >> 20);
    return PXL_OK;
}

/* A device such as /dev/null has no size, and so reads as empty. The caller frees the data. */
static pxl_status read_text(int file, PxText *text) {
    struct stat facts;
    PX_TRY(check_file(file, &facts));
    const size_t bytes = (size_t)facts.st_size;
    text->data = malloc(bytes + 1);
    if (!text->data)
        return px_out_of_memory();
    for (ssize_t got = 1; text->bytes < bytes && got != 0;) {
        got = read(file, text->data + text->bytes, bytes - text->bytes);
        if (got < 0 && errno != EINTR)
            return px_fail(PXL_ERROR_IO, "%s", strerror(errno));
        text->bytes += (size_t)PX_MAX(got, 0);
    }
    text->data[text->bytes] = '\0';
    narrow_utf16(text);
    return PXL_OK;
}

/* A file that does not exist is empty. */
static pxl_status load(const char *path, PxText *text) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0 && (errno == ENOENT || errno == ENOTDIR))
        return PXL_OK;
    if (file < 0)
        return px_fail(PXL_ERROR_IO, "%s", strerror(errno));
    const pxl_status status = read_text(file, text);
    close(file);
    return status;
}

static pxl_status look_in(const char *path, const PxRequest *request, const PxEntryJudge *judge,
                          PxLookup *found) {
    PxText text = {0};
    PxLine why = "";
    PxProfileKey key;
    pxl_status status = load(path, &text);
    if (status == PXL_ERROR_IO) {
        px_line_set(why, "ignoring the profile: %s", pxl_reason());
        status = PXL_OK;
    } else if (status == PXL_OK && text.bytes > 0) {
        status = px_profile_key(request, &key);
        if (status == PXL_OK && px_profile_search(&text, &key, &found->entry, why))
            found->path = path;
    }
    free(text.data);
    const char *objection =
        found->path && judge ? judge->object(judge->context, &found->entry) : NULL;
    if (objection) {
        px_line_set(why, "ignoring a stale entry: %s", objection);
        found->path = NULL;
    }
    if (why[0] != '\0' && found->note[0] == '\0') {
        px_set_reason("%s: %s; tune this job again", path, why);
        (void)snprintf(found->note, sizeof found->note, "%s", pxl_reason());
    }
    return status;
}

pxl_status px_profile_look_up(const char *path, const char *system_path, const PxRequest *request,
                              const PxEntryJudge *judge, PxLookup *found) {
    *found = (PxLookup){0};
    PX_TRY(look_in(path, request, judge, found));
    return found->path ? PXL_OK : look_in(system_path, request, judge, found);
}

/* Sizes go by the kernels' places, and even the common one may be past a new kernel's limit. */
static void adapt(PxEntry *entry, const PxProfileKey *key) {
    PxClOptions *cl = &entry->choice.cl;
    if (strcmp(entry->key.kernels, key->kernels) == 0)
        return;
    cl->local = (PxClLocalSize){0};
    memset(cl->kernel_local, 0, sizeof cl->kernel_local);
}

static pxl_status search_near(const PxText *text, const PxRequest *request, PxProfileKey *key,
                              PxEntry *entry, PxLine kind) {
    PX_TRY(px_profile_key(request, key));
    if (px_profile_search_releases(text, key, entry)) {
        px_line_set(kind, "that pixlane %.40s made", entry->key.version);
        return PXL_OK;
    }
    PxProfileKey bare;
    PxLine why;
    bool has_captions = false;
    PX_TRY(px_profile_key_without_captions(request, &bare, &has_captions));
    if (has_captions && (px_profile_search(text, &bare, entry, why) ||
                         px_profile_search_releases(text, &bare, entry)))
        px_line_set(kind, "for this job without its caption");
    return PXL_OK;
}

/* What is wrong with a file has been said by the search for the job's own entry. */
static pxl_status look_near_in(const char *path, const PxRequest *request,
                               const PxEntryJudge *judge, PxLookup *found) {
    PxText text = {0};
    PxProfileKey key;
    PxLine kind = "";
    pxl_status status = load(path, &text);
    if (status == PXL_OK && text.bytes > 0)
        status = search_near(&text, request, &key, &found->entry, kind);
    free(text.data);
    if (kind[0] == '\0')
        return status == PXL_ERROR_IO ? PXL_OK : status;
    found->path = path;
    const char *objection = judge ? judge->object(judge->context, &found->entry) : NULL;
    if (objection) {
        found->path = NULL;
        px_set_reason("%s: ignoring a stale entry: %s; tune this job again", path, objection);
    } else {
        adapt(&found->entry, &key);
        px_set_reason("%s: following the entry %s, as far as it applies; tune this job again to "
                      "be sure of the fastest way",
                      path, kind);
    }
    (void)snprintf(found->note, sizeof found->note, "%s", pxl_reason());
    return PXL_OK;
}

pxl_status px_profile_look_near(const char *path, const char *system_path, const PxRequest *request,
                                const PxEntryJudge *judge, PxLookup *found) {
    *found = (PxLookup){0};
    PX_TRY(look_near_in(path, request, judge, found));
    return found->path ? PXL_OK : look_near_in(system_path, request, judge, found);
}

/* ---- Writing ---- */

static pxl_status cannot_save(const char *path, const char *cause) {
    return px_fail(PXL_ERROR_IO, "%s: cannot save the profile: %s; name another with --profile",
                   path, cause);
}

static pxl_status open_to_write(const char *path, int *file, struct stat *facts) {
    px_make_folders(path, 0, 0777);
    *file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666);
    if (*file < 0)
        return cannot_save(path, strerror(errno));
    if (check_file(*file, facts) == PXL_OK)
        return PXL_OK;
    close(*file);
    return cannot_save(path, pxl_reason());
}

static pxl_status check_folder_of(const char *file, const char *path) {
    PxPath folder;
    const char *slash = strrchr(file, '/');
    (void)snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - file) : 0, file);
    return access(folder, W_OK) == 0 ? PXL_OK : cannot_save(path, strerror(errno));
}

/* A file is replaced, so its folder must be writable too. */
pxl_status px_profile_check_writable(const char *path) {
    PxPath real;
    px_make_folders(path, 0, 0777);
    if (!realpath(path, real))
        return check_folder_of(path, path);
    int file = -1;
    struct stat facts;
    PX_TRY(open_to_write(path, &file, &facts));
    close(file);
    return S_ISREG(facts.st_mode) ? check_folder_of(real, path) : PXL_OK;
}

/* The lock is on the profile itself and ends with its holder, so none is ever left behind. Whoever
 * held it before may have replaced the file, and then it is the wrong one. */
static pxl_status open_locked(const char *path, int *file, struct stat *facts) {
    for (uint32_t tries = 0; tries < LOCK_TRIES; tries++) {
        PX_TRY(open_to_write(path, file, facts));
        struct stat now;
        const bool busy = flock(*file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if (!busy && stat(path, &now) == 0 && now.st_ino == facts->st_ino)
            return PXL_OK;
        close(*file);
        nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NS}, NULL);
    }
    return cannot_save(path, "another process keeps it locked");
}

static bool write_all(int file, const PxText *text) {
    for (size_t done = 0; done < text->bytes;) {
        const ssize_t written = write(file, text->data + done, text->bytes - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)PX_MAX(written, 0);
    }
    return fsync(file) == 0 || errno == EINVAL;
}

/* Only the lock's holder writes the draft, so it can have a fixed name. A draft that a dead process
 * left is overwritten. */
static pxl_status replace(const char *path, const PxText *text, const struct stat *facts) {
    char draft[sizeof(PxPath) + 16];
    (void)snprintf(draft, sizeof draft, "%s.pixlane-draft", path);
    unlink(draft);
    const int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return cannot_save(path, strerror(errno));
    (void)!fchown(file, facts->st_uid, facts->st_gid);
    fchmod(file, facts->st_mode & 0777);
    const bool done = write_all(file, text) && rename(draft, path) == 0;
    const int cause = errno;
    close(file);
    if (done)
        return PXL_OK;
    unlink(draft);
    return cannot_save(path, strerror(cause));
}

static pxl_status set_aside(const char *path, PxText *text, PxNote note) {
    char kept[sizeof(PxPath) + 24];
    const uint32_t hash = (uint32_t)px_hash(PX_HASH_START, text->data, text->bytes);
    (void)snprintf(kept, sizeof kept, "%s.before-%08x", path, hash);
    if (link(path, kept) != 0 && errno != EEXIST)
        return cannot_save(path, "the file holds something else");
    px_set_reason("%s was not a profile; it is kept as %s", path, kept);
    (void)snprintf(note, sizeof(PxNote), "%s", pxl_reason());
    text->bytes = 0;
    return PXL_OK;
}

/* New entries go at the end, so the first are the oldest. */
static pxl_status make_room(const char *path, PxText *text, PxNote note) {
    const uint32_t dropped = px_profile_trim(text, MOST_BYTES);
    if (text->bytes > MOST_BYTES) {
        px_set_reason("it would pass the limit of %d MiB", MOST_BYTES >> 20);
        return cannot_save(path, pxl_reason());
    }
    if (dropped > 0) {
        px_set_reason("%s reached the limit of %d MiB, so its %u oldest entr%s dropped", path,
                      MOST_BYTES >> 20, dropped, dropped == 1 ? "y was" : "ies were");
        (void)snprintf(note, sizeof(PxNote), "%s", pxl_reason());
    }
    return PXL_OK;
}

static pxl_status rewrite(const char *path, int file, const struct stat *facts,
                          const PxEntry *entry, PxNote note) {
    PxPath real;
    if (!realpath(path, real))
        return cannot_save(path, strerror(errno));
    PxText old = {0}, merged = {0};
    pxl_status status = read_text(file, &old);
    if (status == PXL_ERROR_IO)
        status = cannot_save(path, pxl_reason());
    if (status == PXL_OK && !px_is_profile(&old))
        status = set_aside(real, &old, note);
    if (status == PXL_OK)
        status = px_profile_merge(&old, entry, &merged);
    if (status == PXL_OK)
        status = make_room(path, &merged, note);
    if (status == PXL_OK)
        status = replace(real, &merged, facts);
    if (status == PXL_OK)
        px_record_clear(real, &entry->key);
    free(old.data);
    free(merged.data);
    return status;
}

pxl_status px_profile_save(const char *path, const PxEntry *entry, PxNote note) {
    int file = -1;
    struct stat facts;
    note[0] = '\0';
    PX_TRY(open_locked(path, &file, &facts));
    pxl_status status = PXL_OK;
    if (S_ISREG(facts.st_mode))
        status = rewrite(path, file, &facts, entry, note);
    close(file);
    return status;
}
