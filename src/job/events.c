#include "job/events.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/maths.h"

void px_events_send(PxEvents *events, pxl_event event) {
    if (event.kind == PXL_EVENT_CAMERA_LOST || event.kind == PXL_EVENT_CAMERA_BACK)
        events->news.camera_lost = event.kind == PXL_EVENT_CAMERA_LOST;
    if (event.kind == PXL_EVENT_MOTION_START || event.kind == PXL_EVENT_MOTION_END)
        events->news.motion = event.kind == PXL_EVENT_MOTION_START;
    if (!events->handler)
        return;
    /* The handler may call the library, which would overwrite the reason. */
    PxReason reason;
    (void)snprintf(reason, sizeof reason, "%s", pxl_reason());
    if (!event.text)
        event.text = "";
    else if (event.text == pxl_reason())
        event.text = reason;
    pthread_mutex_lock(&events->lock);
    events->handler(events->context, &event);
    pthread_mutex_unlock(&events->lock);
    px_set_reason("%s", reason);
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

void px_events_note_once(PxEvents *events, const char *text) {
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
}

void px_events_pass_note(void *events, const char *text) {
    px_events_note(events, "%s", text);
}

void px_events_watch_source(void *events, PxSourceNews news, const char *input) {
    if (news == PX_SOURCE_LOST)
        px_events_send(events, (pxl_event){PXL_EVENT_CAMERA_LOST, pxl_reason(), .path = input});
    else if (news == PX_SOURCE_BACK)
        px_events_send(events, (pxl_event){PXL_EVENT_CAMERA_BACK, .path = input});
}
