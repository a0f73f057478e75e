/* What a job tells its owner. Any thread may send an event, and the handler gets one at a time. */
#pragma once

#include <pthread.h>

#include "base/status.h"
#include "io/read/watch.h"
#include "io/writer.h"
#include "job/journal.h"

typedef struct PxEvents {
    pxl_event_handler *handler; /* or NULL */
    void *context;
    pthread_mutex_t lock;
    PxJournal journal;
    _Atomic bool is_moving; /* between PXL_EVENT_MOTION_START and PXL_EVENT_MOTION_END */
    int64_t moved_ns;       /* the timestamp of the latest frame with motion */
    /* Hashes of the latest notes that are said only once. A job may run for weeks, so old ones are
     * forgotten. */
    uint64_t said[64];
    uint32_t next_said;
    PxJobNews news;
} PxEvents;

/* These leave the thread's reason as it is. */
void px_events_send(PxEvents *events, pxl_event event);
void px_events_say(PxEvents *events, pxl_event event, const char *format, ...) PX_PRINTF(3, 4);
#define px_events_note(events, ...) px_events_say(events, (pxl_event){PXL_EVENT_NOTE}, __VA_ARGS__)
/* A note that is left out if it was said lately, as when each new plan repeats it. False if so. */
bool px_events_note_once(PxEvents *events, const char *text);
/* An event for the journal alone, because the handler hears of it in another way. */
void px_events_record(PxEvents *events, pxl_event event);

/* The first and the last event of a run. The thread's reason explains a `result` that is a failure.
 * `hurry` shortens the wait for the event program. */
pxl_status px_events_start(PxEvents *events, bool is_live);
void px_events_stop(PxEvents *events, pxl_status result, bool reloads, const _Atomic bool *hurry);
/* For each frame in order. Motion ends after `quiet_ns` without any. */
void px_events_see_motion(PxEvents *events, bool has_motion, int64_t time_ns, int64_t quiet_ns);

/* A pxl_note_handler, for the source and the sinks. */
void px_events_pass_note(void *events, const char *text);
/* A PxSourceWatcher, which sends PXL_EVENT_CAMERA_LOST and PXL_EVENT_CAMERA_BACK in turn. */
void px_events_watch_source(void *context, PxSourceNews news, const char *input);
