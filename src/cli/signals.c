/* Only a signal ends a write that is blocked on a pipe, and only on the thread that gets it. So a
 * stop starts an alarm, which every thread blocks except the one that is writing. */
#include "cli/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cli/commands.h"

static const Session *_Atomic watched;
static atomic_bool stopping;

bool stop_requested(void) {
    return stopping;
}

static void on_stop(int number) {
    const int saved = errno;
    const Session *session = watched;
    (void)number;
    if (session && !atomic_exchange(&stopping, true)) {
        pxl_source_cancel(session->source);
        alarm(1);
    }
    errno = saved;
}

static void on_alarm(int number) {
    const Session *session = watched;
    (void)number;
    for (uint32_t i = 0; session && i < session->branch_count; i++)
        pxl_sink_cancel(session->branches[i].sink);
    alarm(1);
}

void signals_interrupt_writes(bool allowed) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGALRM);
    pthread_sigmask(allowed ? SIG_UNBLOCK : SIG_BLOCK, &set, NULL);
}

void signals_watch(const Session *session) {
    watched = session;
    if (!session)
        return;
    signals_interrupt_writes(false);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    struct sigaction stop = {.sa_handler = on_stop, .sa_flags = SA_RESTART}, hang_up;
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &stop, NULL);
}
