/* The profile: tuning results as text, described in docs/profile.md. Each entry names its own
 * format version, so that files can be joined and releases can share one. */
#pragma once

#include <limits.h>

#include "engine/engine.h"
#include "measure/watchdog.h"

/* What an entry is valid for. The lines are printable ASCII, without spaces at their ends. */
typedef struct PxProfileKey {
    PxLine job;     /* formats, sizes and the names of the stages */
    PxLine kernels; /* a hash of the work that they plan to, however they were spelled */
    PxLine cpu, version;
} PxProfileKey;

typedef struct PxEntry {
    PxProfileKey key;
    pxl_optimize optimize;
    PxChoice choice;
    PxLine device, driver; /* if the choice uses OpenCL */
    PxLine evidence;
} PxEntry;

/* ---- Keys ---- */

pxl_status px_profile_key(const PxRequest *request, PxProfileKey *key);
/* The key that the job would have without its captions. False in `has_any` if it has none. */
pxl_status px_profile_key_without_captions(const PxRequest *request, PxProfileKey *key,
                                           bool *has_any);
/* Loads the drivers, and points the entry's choice at its device. False if that has gone or has
 * another driver now. */
bool px_entry_find_device(PxEntry *entry);

/* ---- Text ---- */

enum { PX_ENTRY_BYTES = 4096 };

typedef struct PxText {
    char *data; /* with a zero after the last byte */
    size_t bytes;
} PxText;

typedef enum PxSectionKind {
    PX_SECTION_COMMENTS,
    PX_SECTION_ENTRY,
    PX_SECTION_OTHER_FORMAT,
    PX_SECTION_DAMAGED
} PxSectionKind;

/* From one heading to the next, or what comes before the first. */
typedef struct PxSection {
    const char *start, *end;
    uint32_t first_line, last_line; /* from 1 */
    PxSectionKind kind;
    bool has_heading;
    PxEntry entry;
} PxSection;

/* Steps a section, zeroed at first, through the text. False at the end. */
bool px_next_section(const PxText *text, PxSection *section);
void px_entry_format(const PxEntry *entry, char text[PX_ENTRY_BYTES]);

/* The last entry with this key. If there is none, `why` says what was ignored, if anything. */
bool px_profile_search(const PxText *text, const PxProfileKey *key, PxEntry *entry, PxLine why);
/* The best entry that another release made for this job on this processor: the last with the same
 * kernels, or else the last. */
bool px_profile_search_releases(const PxText *text, const PxProfileKey *key, PxEntry *entry);
/* Takes the first entries out, but never the last one, until the text has at most `bytes` or no
 * more can go. Gives their number. */
uint32_t px_profile_trim(PxText *text, size_t bytes);
/* A new text, with `entry` in place of any with its key. Damaged parts become comments, and all
 * else stays as it was. The caller frees the data. */
pxl_status px_profile_merge(const PxText *old, const PxEntry *entry, PxText *merged);
/* Whether the text has a heading, or nothing but comments. */
bool px_is_profile(const PxText *text);

/* ---- Files ---- */

#define PX_SYSTEM_PROFILE "/etc/pixlane/profile"

typedef char PxPath[PATH_MAX];
typedef char PxNote[PX_REASON_BYTES];

/* `named`, or else PIXLANE_PROFILE, or else the user's cache. Empty if there is none. */
void px_profile_path(const char *named, PxPath path);

typedef struct PxLookup {
    const char *path; /* of the file that has the entry; NULL if none has */
    PxEntry entry;
    PxNote note; /* what was ignored or is followed only in part, or "" */
} PxLookup;

typedef struct PxEntryJudge {
    /* Why an entry with the right key will not do, or NULL. It may adapt the entry. */
    const char *(*object)(void *context, PxEntry *entry);
    void *context;
} PxEntryJudge;

/* Looks in `path` and then in `system_path` for an entry that `judge`, which may be NULL, accepts.
 * Where neither file exists it does not plan the request. */
pxl_status px_profile_look_up(const char *path, const char *system_path, const PxRequest *request,
                              const PxEntryJudge *judge, PxLookup *found);

/* The same for a job that has no entry of its own. It finds one that another release made, or one
 * for the job without its captions, and leaves out the settings that do not carry over. */
pxl_status px_profile_look_near(const char *path, const char *system_path, const PxRequest *request,
                                const PxEntryJudge *judge, PxLookup *found);

/* Fails now if saving would, and makes the folders. */
pxl_status px_profile_check_writable(const char *path);
/* Atomic, and safe against other writers. A file that is no profile is kept under another name, and
 * the oldest entries leave one that is full, as `note` then says. */
pxl_status px_profile_save(const char *path, const PxEntry *entry, PxNote note);

/* A result of tuning that no profile could take. */
typedef struct PxUnsaved {
    bool has_entry;
    PxEntry entry;
    PxNote why;
} PxUnsaved;

/* A format for its `why`. */
#define PX_UNSAVED_NOTE "%s. The job runs as tuned, but the result is not kept"
