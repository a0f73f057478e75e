#include "job/notifier.h"

#include <errno.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/maths.h"

static int64_t number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtoll(text, NULL, 10) : 0;
}

pxl_status px_notifier_open(PxNotifier *notifier) {
    const char *name = getenv("NOTIFY_SOCKET");
    if (!name || *name == '\0')
        return PXL_OK;
    const size_t length = strlen(name);
    if ((*name != '/' && *name != '@') || length >= sizeof notifier->address.sun_path)
        return px_fail(PXL_ERROR_IO, "NOTIFY_SOCKET is not the name of a Unix socket");
    notifier->fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (notifier->fd < 0)
        return px_fail(PXL_ERROR_IO, "NOTIFY_SOCKET: %s", strerror(errno));
    notifier->address.sun_family = AF_UNIX;
    memcpy(notifier->address.sun_path, name, length);
    if (*name == '@') /* an abstract name */
        notifier->address.sun_path[0] = '\0';
    notifier->address_bytes = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
    /* systemd asks for twice a period. Four times leaves room for the wait for the next frame. */
    const int64_t watched = number_in("WATCHDOG_PID"), period_us = number_in("WATCHDOG_USEC");
    if (period_us > 0 && (watched == 0 || watched == getpid()))
        notifier->feed_period_ns = PX_MIN(period_us, INT32_MAX) * (1000 / 4);
    return PXL_OK;
}

void px_notifier_close(PxNotifier *notifier) {
    if (notifier->address_bytes > 0)
        (void)close(notifier->fd);
}

/* It never waits: a busy systemd must not cost a frame. */
static bool send_text(const PxNotifier *notifier, const char *text) {
    return notifier->address_bytes == 0 ||
           sendto(notifier->fd, text, strlen(text), MSG_DONTWAIT | MSG_NOSIGNAL,
                  (const struct sockaddr *)&notifier->address, notifier->address_bytes) >= 0 ||
           errno != EAGAIN;
}

/* The flag is set first, because a reload may follow the message at once and must see it. If the
 * message is not taken, the next frame tries again. */
static void send_ready(PxNotifier *notifier) {
    notifier->is_ready = true;
    if (!send_text(notifier, "READY=1"))
        notifier->is_ready = false;
}

void px_notify_ready(PxNotifier *notifier) {
    if (!notifier->is_ready)
        send_ready(notifier);
}

void px_notify_progress(PxNotifier *notifier, bool is_tuning) {
    const int64_t period = notifier->feed_period_ns;
    if (period == 0 && !is_tuning)
        return;
    const int64_t now = px_now_ns();
    if (now < notifier->next_feed_ns || (period > 0 && !send_text(notifier, "WATCHDOG=1")))
        return;
    if (is_tuning)
        (void)send_text(notifier, "EXTEND_TIMEOUT_USEC=90000000");
    notifier->next_feed_ns =
        now + (period > 0 ? PX_MIN(period, 5 * PX_NS_PER_SECOND) : 5 * PX_NS_PER_SECOND);
}

void px_notify_reloading(const PxNotifier *notifier) {
    char text[64];
    (void)snprintf(text, sizeof text, "RELOADING=1\nMONOTONIC_USEC=%" PRId64, px_now_ns() / 1000);
    (void)send_text(notifier, text);
}

void px_notify_reloaded(PxNotifier *notifier) {
    if (notifier->is_ready)
        send_ready(notifier);
}

void px_notify_stopping(const PxNotifier *notifier) {
    (void)send_text(notifier, "STOPPING=1");
}
