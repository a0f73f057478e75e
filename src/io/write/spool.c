#include "io/write/spool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/thread.h"
#include "io/read/inputs.h"
#include "io/write/files.h"

typedef struct Entry {
    struct Entry *next;
    size_t bytes;    /* all that it takes */
    bool ends_event; /* it is that mark, and has no packet */
    pxl_packet packet;
    PxMetadata metadata; /* of pixels; a JPEG has its own within it */
    uint8_t data[];
} Entry;

typedef struct List {
    Entry *first, *last;
    size_t bytes;
} List;

typedef struct Spool {
    PxWriter writer;
    const pxl_sink *sink;
    const PxSinkOwner *owner;
    /* These belong to the caller. */
    uint32_t event;
    bool event_has_frames;
    List lead_in;
    bool told_of_limit, told_of_failure;
    bool wants_thread, has_thread;
    pthread_t thread;
    _Atomic bool in_call; /* it may be using `files`, so the thread must not take them */

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t changed;
    bool busy, ended;
    bool lost_clip;  /* the camera's loss has completed one, and the caller has not heard */
    PxWriter *files; /* the thread's while `busy`, and otherwise the caller's */
    List waiting;    /* its first may be in the thread's hands */
    pxl_status status;
    PxReason reason;
} Spool;

/* Empties `more`. */
static void append(List *list, List *more) {
    if (!more->first)
        return;
    *(list->first ? &list->last->next : &list->first) = more->first;
    list->last = more->last;
    list->bytes += more->bytes;
    *more = (List){0};
}

static void drop_first(List *list) {
    Entry *entry = list->first;
    list->first = entry->next;
    list->bytes -= entry->bytes;
    free(entry);
}

/* Appends a copy of the packet, or for NULL the end of an event. */
static pxl_status append_copy(List *list, const pxl_packet *packet, const PxMetadata *metadata) {
    size_t bytes = packet ? packet->jpeg_bytes : 0, profile = 0;
    const bool pixels = packet && !packet->jpeg;
    if (pixels) {
        PX_TRY(pxl_frame_wrap(NULL, &packet->frame.desc, NULL, 0, 0, &bytes));
        profile = metadata->bytes[PX_PROFILE];
    }
    Entry *entry = malloc(sizeof *entry + bytes + profile);
    if (!entry)
        return px_out_of_memory();
    *entry = (Entry){.bytes = sizeof *entry + bytes + profile, .ends_event = !packet};
    if (packet)
        entry->packet = *packet;
    if (pixels) {
        /* The sink has checked the frame, so these cannot fail. */
        (void)pxl_frame_wrap(&entry->packet.frame, &packet->frame.desc, entry->data, 0, 0, NULL);
        (void)pxl_frame_copy(&packet->frame, &entry->packet.frame);
    } else if (packet) {
        entry->packet.jpeg = memcpy(entry->data, packet->jpeg, bytes);
    }
    if (profile > 0)
        entry->metadata =
            (PxMetadata){{memcpy(entry->data + bytes, metadata->buffer.data, profile)},
                         {[PX_PROFILE] = profile}};
    append(list, &(List){entry, entry, entry->bytes});
    return PXL_OK;
}

static pxl_status write_now(PxWriter *files, const pxl_packet *packet, const PxMetadata *metadata) {
    files->metadata = metadata;
    return files->write(files, packet);
}

/* `status` is that of the entries before it: after a failure it is only counted. */
static pxl_status serve_entry(const Spool *spool, const Entry *entry, pxl_status status) {
    if (status == PXL_OK)
        status = entry->ends_event ? px_files_end_event(spool->files)
                                   : write_now(spool->files, &entry->packet, &entry->metadata);
    if (!entry->ends_event)
        ++*(status == PXL_OK ? &spool->owner->late->written : &spool->owner->late->lost);
    return status;
}

/* Called with the lock held. */
static void catch_up(Spool *spool, bool camera_lost) {
    spool->busy = true;
    spool->lost_clip |=
        camera_lost && (px_sink_options(spool->sink)->split_ns || spool->owner->split_events);
    do {
        const Entry *entry = spool->waiting.first;
        pxl_status status = spool->status;
        pthread_mutex_unlock(&spool->lock);
        if (entry)
            status = serve_entry(spool, entry, status);
        else if (camera_lost && status == PXL_OK)
            status = px_files_end_clip(spool->files);
        if (status == PXL_OK)
            status = px_files_tidy(spool->files);
        pthread_mutex_lock(&spool->lock);
        if (status != spool->status)
            (void)snprintf(spool->reason, sizeof spool->reason, "%s", pxl_reason());
        spool->status = status;
        if (entry)
            drop_first(&spool->waiting);
        pthread_cond_broadcast(&spool->changed);
    } while (spool->waiting.first);
    spool->busy = false;
}

/* No frame will end the clip of a camera that is lost, and that may be the one most wanted. So the
 * thread looks twice a second. */
static void *serve(void *context) {
    Spool *spool = context;
    pthread_mutex_lock(&spool->lock);
    while (!spool->ended) {
        const int64_t until_ns = px_now_ns() + PX_NS_PER_SECOND / 2;
        const struct timespec until = {(time_t)(until_ns / PX_NS_PER_SECOND),
                                       (long)(until_ns % PX_NS_PER_SECOND)};
        if (spool->busy)
            catch_up(spool, false);
        else if (pthread_cond_timedwait(&spool->changed, &spool->lock, &until) == ETIMEDOUT &&
                 spool->owner->news->camera_lost && !spool->in_call)
            catch_up(spool, true);
    }
    pthread_mutex_unlock(&spool->lock);
    return NULL;
}

/* Has the entries written, and the files tidied: by the thread if there is one, or else now. */
static void hand_over(Spool *spool, List *entries) {
    if (spool->wants_thread && !spool->has_thread)
        spool->has_thread = px_thread_start(&spool->thread, PX_LARGE_STACK, serve, spool);
    pthread_mutex_lock(&spool->lock);
    append(&spool->waiting, entries);
    spool->busy = true;
    if (spool->has_thread)
        pthread_cond_broadcast(&spool->changed);
    else
        catch_up(spool, false);
    pthread_mutex_unlock(&spool->lock);
}

/* Waits for room, or with `idle` until the thread is. Returns its failure, and sets `busy`. */
static pxl_status await_thread(Spool *spool, bool idle, bool *busy) {
    pthread_mutex_lock(&spool->lock);
    while (spool->busy && (idle || spool->waiting.bytes + spool->lead_in.bytes > PX_SPOOL_BYTES))
        pthread_cond_wait(&spool->changed, &spool->lock);
    *busy = spool->busy;
    spool->writer.awaits_key |= spool->lost_clip;
    spool->lost_clip = false;
    const pxl_status status = spool->status;
    pthread_mutex_unlock(&spool->lock);
    spool->told_of_failure = status != PXL_OK;
    return status == PXL_OK ? PXL_OK : px_fail(status, "%s", spool->reason);
}

/* A key frame goes together with the packets that depend on it. For age, they go once the last of
 * them is too old, so the lead-in is never shorter than was asked. */
static void trim_lead_in(Spool *spool, const pxl_packet *next) {
    enum { ROUNDING_NS = 1000 };
    List *list = &spool->lead_in;
    while (list->first) {
        const Entry *last = list->first;
        while (last->next && last->next->packet.dependent)
            last = last->next;
        const bool goes_on = !last->next && next->dependent;
        const int64_t age_ns = next->frame.timestamp_ns - last->packet.frame.timestamp_ns;
        if (goes_on || age_ns - ROUNDING_NS <= spool->owner->before_ns) {
            if (list->bytes <= PX_LEAD_IN_BYTES)
                return;
            if (!spool->told_of_limit)
                px_sink_note(spool->sink,
                             "the lead-in is shorter than --before asks, because it "
                             "has filled its %d MiB",
                             PX_LEAD_IN_BYTES >> 20);
            spool->told_of_limit = true;
        }
        spool->writer.awaits_key = goes_on;
        for (const Entry *end = last->next; list->first != end;)
            drop_first(list);
    }
}

static pxl_status take_packet(Spool *spool, const pxl_packet *packet) {
    PxWriter *writer = &spool->writer;
    bool busy = false;
    writer->deferred = true;
    writer->path = NULL;
    PX_TRY(await_thread(spool, false, &busy));
    writer->awaits_key &= packet->dependent;
    trim_lead_in(spool, packet);
    if (writer->awaits_key)
        return PXL_OK;
    if (spool->event == PX_NO_EVENT)
        return append_copy(&spool->lead_in, packet, writer->metadata);

    spool->event_has_frames = true;
    if (spool->lead_in.first) {
        hand_over(spool, &spool->lead_in);
        PX_TRY(await_thread(spool, false, &busy));
    }
    List later = {0};
    if (busy || (spool->wants_thread && px_files_would_finish(spool->files, packet))) {
        PX_TRY(append_copy(&later, packet, writer->metadata));
    } else {
        PX_TRY(write_now(spool->files, packet, writer->metadata));
        writer->deferred = false;
        writer->path = spool->files->path;
    }
    if (later.first || px_files_are_untidy(spool->files))
        hand_over(spool, &later);
    return PXL_OK;
}

static pxl_status write_packet(PxWriter *writer, const pxl_packet *packet) {
    Spool *spool = (Spool *)writer;
    spool->in_call = true;
    const pxl_status status = take_packet(spool, packet);
    spool->in_call = false;
    return status;
}

static pxl_status cue(PxWriter *writer, uint32_t event) {
    Spool *spool = (Spool *)writer;
    const bool ends = event != spool->event && spool->event_has_frames;
    spool->event = event;
    if (ends) {
        List mark = {0};
        spool->event_has_frames = false;
        writer->awaits_key |= spool->owner->before_ns > 0 || spool->owner->split_events;
        PX_TRY(append_copy(&mark, NULL, NULL));
        hand_over(spool, &mark);
    }
    return await_thread(spool, false, &(bool){false});
}

/* Waits for the frames that were triggered. After a failed write, the file cannot be completed. */
static pxl_status settle(Spool *spool, bool *complete) {
    const bool told = spool->told_of_failure;
    spool->in_call = true;
    const pxl_status status = await_thread(spool, true, &(bool){false});
    *complete &= status == PXL_OK || px_is_refusal(status);
    while (spool->lead_in.first)
        drop_first(&spool->lead_in);
    return told ? PXL_OK : status;
}

static void restart(PxWriter *writer, bool complete) {
    Spool *spool = (Spool *)writer;
    (void)settle(spool, &complete);
    spool->files->restart(spool->files, complete);
    spool->status = PXL_OK;
    spool->told_of_failure = false;
    spool->in_call = false;
    writer->awaits_key = true;
}

static pxl_status close_spool(PxWriter *writer, bool complete) {
    Spool *spool = (Spool *)writer;
    pxl_status status = settle(spool, &complete);
    if (spool->has_thread) {
        pthread_mutex_lock(&spool->lock);
        spool->ended = true;
        pthread_cond_broadcast(&spool->changed);
        pthread_mutex_unlock(&spool->lock);
        pthread_join(spool->thread, NULL);
    }
    const pxl_status closed = spool->files->close(spool->files, complete);
    status = status == PXL_OK ? closed : px_fail(status, "%s", spool->reason);
    pthread_cond_destroy(&spool->changed);
    pthread_mutex_destroy(&spool->lock);
    free(spool);
    return status;
}

pxl_status px_spool_open(const pxl_sink *sink, PxWriter **writer) {
    Spool *spool = calloc(1, sizeof *spool);
    if (!spool)
        return px_out_of_memory();
    const pxl_source *source = px_sink_options(sink)->source;
    spool->files = *writer;
    spool->writer = **writer;
    spool->writer.write = write_packet;
    spool->writer.close = close_spool;
    spool->writer.restart = restart;
    spool->writer.cue = cue;
    spool->writer.awaits_key = true;
    spool->sink = sink;
    spool->owner = px_sink_owner(sink);
    spool->event = PX_FIRST_EVENT;
    spool->wants_thread = spool->owner->late && !px_source_is_repeatable(source);
    pthread_mutex_init(&spool->lock, NULL);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&spool->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    *writer = &spool->writer;
    return PXL_OK;
}
