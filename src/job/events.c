#include "job/events.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/maths.h"

typedef enum Audience { JOURNAL = 1, HANDLER = 2 } Audience;

static void tell(PxEvents *events, pxl_event event, unsigned audience) {
    /* The handler may call the library, which would overwrite the reason. */
    PxReason reason;
    (void)snprintf(reason, sizeof reason, "%s", pxl_reason());
    if (!event.text)
        event.text = "";
    else if (event.text == pxl_reason())
        event.text = reason;
    pthread_mutex_lock(&events->lock);
    if ((audience & JOURNAL) && px_journal_record(&events->journal, &event) != PXL_OK &&
        events->handler) {
        PxReason trouble;
        (void)snprintf(trouble, sizeof trouble, "%s", pxl_reason());
        events->handler(events->context, &(pxl_event){PXL_EVENT_NOTE, trouble});
    }
    if ((audience & HANDLER) && events->handler)
        events->handler(events->context, &event);
    pthread_mutex_unlock(&events->lock);
    px_set_reason("%s", reason);
}

void px_events_send(PxEvents *events, pxl_event event) {
    if (event.kind == PXL_EVENT_CAMERA_LOST || event.kind == PXL_EVENT_CAMERA_BACK)
        events->news.camera_lost = event.kind == PXL_EVENT_CAMERA_LOST;
    if (event.kind == PXL_EVENT_MOTION_START || event.kind == PXL_EVENT_MOTION_END)
        events->news.motion = event.kind == PXL_EVENT_MOTION_START;
    tell(events, event, JOURNAL | HANDLER);
}

void px_events_record(PxEvents *events, pxl_event event) {
    tell(events, event, JOURNAL);
}

void px_events_say(PxEvents *events, pxl_event event, const char *format, ...) {
    PxReason text;
    va_list arguments;
    va_start(arguments, format);
    px_format_line(text, format, arguments);
    va_end(arguments);
    event.text = text;
    px_events_send(events, event);
}

bool px_events_note_once(PxEvents *events, const char *text) {
    const uint64_t hash = px_hash(PX_HASH_START, text, strlen(text));
    bool said = false;
    pthread_mutex_lock(&events->lock);
    for (size_t i = 0; i < PX_COUNT(events->said); i++)
        said |= events->said[i] == hash;
    if (!said)
        events->said[events->next_said++ % PX_COUNT(events->said)] = hash;
    pthread_mutex_unlock(&events->lock);
    if (!said)
        px_events_pass_note(events, text);
    return !said;
}

void px_events_pass_note(void *events, const char *text) {
    px_events_note(events, "%s", text);
}

static void pass_note_once(void *events, const char *text) {
    (void)px_events_note_once(events, text);
}

static void set_moving(PxEvents *events, bool moving) {
    if (atomic_exchange(&events->is_moving, moving) != moving)
        px_events_send(events, (pxl_event){moving ? PXL_EVENT_MOTION_START : PXL_EVENT_MOTION_END});
}

pxl_status px_events_start(PxEvents *events, bool is_live) {
    PxJournal *journal = &events->journal;
    /* Only a camera loses frames by waiting. Other jobs wait, and so never lose a line. */
    if (is_live)
        PX_TRY(px_journal_start_writer(journal, px_events_pass_note, events));
    if (journal->program_name)
        PX_TRY(px_event_program_start(journal->program_name, PX_NS_PER_SECOND, pass_note_once,
                                      events, &journal->program));
    px_events_send(events, (pxl_event){PXL_EVENT_STARTED});
    return PXL_OK;
}

/* The handler hears of it last, after any note about the program. */
void px_events_stop(PxEvents *events, pxl_status result, bool reloads, const _Atomic bool *hurry) {
    pxl_event event = {PXL_EVENT_STOPPED, reloads ? "reloaded" : NULL, result};
    if (result != PXL_OK)
        event.text = pxl_reason();
    px_journal_finish_writer(&events->journal);
    set_moving(events, false);
    tell(events, event, JOURNAL);
    if (events->journal.program)
        px_event_program_finish(events->journal.program, hurry);
    events->journal.program = NULL;
    tell(events, event, HANDLER);
}

void px_events_see_motion(PxEvents *events, bool has_motion, int64_t time_ns, int64_t quiet_ns) {
    if (has_motion)
        events->moved_ns = time_ns;
    if (has_motion || time_ns - events->moved_ns > quiet_ns)
        set_moving(events, has_motion);
}

/* Waiting for a camera counts as progress and as readiness: a restart would not bring it back, and
 * the system's start should not wait for it. A job that is stuck elsewhere soon stops reading. */
void px_events_watch_source(void *context, PxSourceNews news, const char *input) {
    PxEvents *events = context;
    if (news == PX_SOURCE_LOST) {
        set_moving(events, false);
        px_events_send(events, (pxl_event){PXL_EVENT_CAMERA_LOST, pxl_reason(), .path = input});
    } else if (news == PX_SOURCE_BACK) {
        px_events_send(events, (pxl_event){PXL_EVENT_CAMERA_BACK, .path = input});
    } else if (news == PX_SOURCE_WAITING) {
        px_notify_ready(&events->journal.notifier);
    }
    px_notify_progress(&events->journal.notifier, false);
}
