#include "graph/file_store.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"

/* An entry holds data derived from a still, bytes, a still as it came, or a still in the pxl_format
 * that is its form. */
enum { FORM_DERIVED = -2, FORM_BYTES = -1, FORM_STILL = PXL_FORMAT_NONE };

typedef struct Entry {
    struct Entry *next;
    PxFileStore *store;
    uint32_t holders;
    bool supplied; /* it stays as long as the store */
    int32_t form;
    void *data;
    size_t bytes;
    pxl_frame still;
    struct Entry *latest; /* derived from this still, which holds it for the next plan */
    char name[];
} Entry;

struct PxFileStore {
    const PxFileReader *reader;
    bool no_files;
    uint64_t max_pixels;
    uint32_t users; /* its owners, and each arena's hold on an entry */
    Entry *entries;
};

/* It guards every store's list and counts, and is never held while a file is read. */
static pthread_mutex_t stores_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock(void) {
    pthread_mutex_lock(&stores_lock);
}

static void unlock(void) {
    pthread_mutex_unlock(&stores_lock);
}

/* The tuner's child must not inherit the lock from a thread that it does not have. */
static void guard_forks(void) {
    (void)pthread_atfork(lock, unlock, unlock);
}

static Entry *new_entry(PxFileStore *store, const char *name, int32_t form) {
    const size_t name_bytes = strlen(name) + 1;
    Entry *entry = calloc(1, sizeof *entry + name_bytes);
    if (entry) {
        entry->store = store;
        entry->form = form;
        memcpy(entry->name, name, name_bytes);
    }
    return entry;
}

static void free_entry(Entry *entry) {
    if (!entry)
        return;
    free(entry->data);
    pxl_frame_free(&entry->still);
    free(entry);
}

/* The link to that entry, or else the list's last, which is NULL. */
static Entry **find(PxFileStore *store, const char *name, int32_t form) {
    Entry **link = &store->entries;
    while (*link && ((*link)->form != form || strcmp((*link)->name, name) != 0))
        link = &(*link)->next;
    return link;
}

static pxl_status supply(PxFileStore *store, const pxl_supplied_file *file) {
    PX_TRY(px_check_reserved(file, pxl_supplied_file));
    if (!file->name || !file->picture == !file->data)
        return px_fail(PXL_ERROR_USAGE,
                       "a supplied file needs a name, and either a picture or data");
    const int32_t form = file->picture ? FORM_STILL : FORM_BYTES;
    Entry **link = find(store, file->name, form);
    if (*link)
        return px_fail(PXL_ERROR_USAGE, "%s is supplied twice", file->name);
    Entry *entry = *link = new_entry(store, file->name, form);
    if (!entry)
        return px_out_of_memory();
    entry->supplied = true;
    if (file->picture) {
        const pxl_status status = store->reader->convert(file->picture, PXL_FORMAT_NONE,
                                                         store->max_pixels, &entry->still);
        return status == PXL_OK ? PXL_OK : px_fail_in(status, file->name);
    }
    if (file->bytes >= PTRDIFF_MAX || !(entry->data = calloc(1, file->bytes + 1)))
        return px_out_of_memory();
    memcpy(entry->data, file->data, file->bytes);
    entry->bytes = file->bytes;
    return PXL_OK;
}

pxl_status px_store_create(const PxFileReader *reader, const pxl_pipeline_options *options,
                           PxFileStore **store) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);
    if (options->supplied_count > 0 && !options->supplied)
        return px_fail(PXL_ERROR_USAGE, "the options count supplied files, but point to none");
    PxFileStore *made = malloc(sizeof *made);
    if (!made)
        return px_out_of_memory();
    *made = (PxFileStore){reader, options->no_files, options->max_pixels, .users = 1};
    pxl_status status = PXL_OK;
    for (uint32_t i = 0; i < options->supplied_count && status == PXL_OK; i++)
        status = supply(made, &options->supplied[i]);
    if (status == PXL_OK)
        *store = made;
    else
        px_store_release(made);
    return status;
}

void px_store_retain(PxFileStore *store) {
    lock();
    store->users++;
    unlock();
}

void px_store_release(PxFileStore *store) {
    if (!store)
        return;
    lock();
    const bool was_last = --store->users == 0;
    unlock();
    if (!was_last)
        return;
    for (Entry *entry = store->entries, *next; entry; entry = next) {
        next = entry->next;
        free_entry(entry);
    }
    free(store);
}

/* Ends one hold. NULL is accepted. */
static void drop(Entry *entry) {
    if (!entry)
        return;
    lock();
    const bool unused = --entry->holders == 0 && !entry->supplied;
    if (unused)
        *find(entry->store, entry->name, entry->form) = entry->next;
    unlock();
    if (unused) {
        drop(entry->latest);
        free_entry(entry);
    }
}

static void let_go(void *entry) {
    PxFileStore *store = ((Entry *)entry)->store;
    drop(entry);
    px_store_release(store);
}

/* Holds the store's entry, or gives NULL. `fresh`, if any, becomes that entry if there is none, and
 * is freed if another thread was first. */
static Entry *take(PxFileStore *store, const char *name, int32_t form, Entry *fresh) {
    lock();
    Entry **link = find(store, name, form);
    Entry *entry = *link ? *link : (*link = fresh);
    if (entry) {
        entry->holders++;
        store->users++;
    }
    unlock();
    if (entry != fresh)
        free_entry(fresh);
    return entry;
}

static pxl_status refuse_files(const char *name) {
    return px_fail(PXL_ERROR_USAGE,
                   "%s: stages may not read files here, and nothing of that name was supplied",
                   name);
}

static bool is_supplied(PxFileStore *store, const char *name, int32_t form) {
    lock();
    const Entry *entry = *find(store, name, form);
    const bool supplied = entry && entry->supplied;
    unlock();
    return supplied;
}

static pxl_status fill(Entry *entry, PxArena *holder, size_t most_bytes) {
    PxFileStore *store = entry->store;
    const PxFileReader *reader = store->reader;
    const char *name = entry->name;
    const bool bytes = entry->form == FORM_BYTES;
    if (entry->form > FORM_STILL) {
        const pxl_frame *still = NULL;
        PX_TRY(px_store_still(store, holder, name, PXL_FORMAT_NONE, &still));
        const pxl_status status =
            reader->convert(still, (pxl_format)entry->form, store->max_pixels, &entry->still);
        return status == PXL_OK ? PXL_OK : px_fail_in(status, name);
    }
    if (is_supplied(store, name, bytes ? FORM_STILL : FORM_BYTES))
        return px_fail(PXL_ERROR_USAGE, "%s: this stage needs it supplied as %s", name,
                       bytes ? "data, not as a picture" : "a picture, not as data");
    if (store->no_files)
        return refuse_files(name);
    return bytes ? reader->read_bytes(name, most_bytes, &entry->data, &entry->bytes)
                 : reader->read_still(name, store->max_pixels, &entry->still);
}

static pxl_status derive(Entry *entry, const Entry *source, const PxDerivation *derivation) {
    if (!px_checked_size(1, derivation->bytes, &entry->bytes) ||
        !(entry->data = calloc(1, entry->bytes)))
        return px_out_of_memory();
    PxArena holder = {0};
    const pxl_frame *still = &source->still;
    const pxl_status status =
        still->desc.format == derivation->format
            ? PXL_OK
            : px_store_still(entry->store, &holder, source->name, derivation->format, &still);
    if (status == PXL_OK)
        derivation->make(still, entry->data, derivation->context);
    px_arena_free(&holder);
    return status;
}

/* What to do for an entry that the store lacks. */
typedef struct Wanted {
    size_t most_bytes;
    const Entry *source; /* these two are for derived data */
    const PxDerivation *derivation;
} Wanted;

static pxl_status get(PxFileStore *store, PxArena *holder, const char *name, int32_t form,
                      Wanted wanted, Entry **got) {
    if (!store)
        return refuse_files(name);
    Entry *entry = take(store, name, form, NULL);
    if (!entry) {
        Entry *fresh = new_entry(store, name, form);
        if (!fresh)
            return px_out_of_memory();
        const pxl_status status = wanted.source ? derive(fresh, wanted.source, wanted.derivation)
                                                : fill(fresh, holder, wanted.most_bytes);
        if (status != PXL_OK) {
            free_entry(fresh);
            return status;
        }
        entry = take(store, name, form, fresh);
    }
    *got = entry;
    return px_arena_hold(holder, let_go, entry) ? PXL_OK : px_out_of_memory();
}

pxl_status px_store_bytes(PxFileStore *store, PxArena *holder, const char *path, size_t most_bytes,
                          PxTable *contents) {
    Entry *entry = NULL;
    PX_TRY(get(store, holder, path, FORM_BYTES, (Wanted){most_bytes}, &entry));
    if (entry->bytes > most_bytes)
        return px_too_many_bytes(path, most_bytes);
    *contents = (PxTable){entry->data, entry->bytes};
    return PXL_OK;
}

pxl_status px_store_still(PxFileStore *store, PxArena *holder, const char *path, pxl_format format,
                          const pxl_frame **still) {
    Entry *entry = NULL;
    PX_TRY(get(store, holder, path, (int32_t)format, (Wanted){0}, &entry));
    *still = &entry->still;
    return PXL_OK;
}

pxl_status px_store_derive(PxFileStore *store, PxArena *holder, const char *path,
                           const PxDerivation *derivation, const void **data) {
    Entry *source = NULL;
    PX_TRY(get(store, holder, path, FORM_STILL, (Wanted){0}, &source));
    /* Whoever holds the data holds its source too, so no other still can have that address. */
    char name[256];
    (void)snprintf(name, sizeof name, "%p %s", (void *)source, derivation->key);
    Entry *entry = NULL;
    PX_TRY(get(store, holder, name, FORM_DERIVED, (Wanted){0, source, derivation}, &entry));
    lock();
    Entry *earlier = source->latest;
    source->latest = entry;
    entry->holders++;
    unlock();
    drop(earlier);
    *data = entry->data;
    return PXL_OK;
}
