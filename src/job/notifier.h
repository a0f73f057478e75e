/* Messages to systemd, as sd_notify(3) describes them. A zeroed notifier sends nothing. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "base/status.h"

typedef struct PxNotifier {
    socklen_t address_bytes; /* 0 if nobody listens */
    struct sockaddr_un address;
    int fd;
    _Atomic bool is_ready;
    int64_t feed_period_ns, next_feed_ns; /* for the thread that reads frames or tunes */
} PxNotifier;

/* Reads NOTIFY_SOCKET, WATCHDOG_USEC and WATCHDOG_PID. It is no failure that they are unset. */
pxl_status px_notifier_open(PxNotifier *notifier);
void px_notifier_close(PxNotifier *notifier);

/* Says so once. */
void px_notify_ready(PxNotifier *notifier);
/* Call it at any rate: it feeds the watchdog, and before readiness puts off the start's time-out.
 */
void px_notify_progress(PxNotifier *notifier, bool is_tuning);
void px_notify_reloading(const PxNotifier *notifier);
/* Ends a reload after which the same job goes on. */
void px_notify_reloaded(PxNotifier *notifier);
void px_notify_stopping(const PxNotifier *notifier);
