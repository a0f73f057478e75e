/* pixlane run */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/stream.h"

/* After a signal, how long a reader that has stalled gets to take the frames in hand. */
enum { GRACE_SECONDS = 3 };

/* Only the main thread takes signals, so a handler never sees a session that is being closed. */
static const Session *_Atomic running;
static volatile sig_atomic_t signalled;

bool stop_requested(void) {
    return signalled;
}

static void on_signal(int number) {
    const int saved = errno;
    const Session *session = running;
    if (session && number == SIGALRM) {
        for (uint32_t i = 0; i < session->branch_count; i++)
            pxl_sink_cancel(session->branches[i].sink);
    } else if (session) {
        signalled = 1;
        pxl_source_cancel(session->source);
        const unsigned left = alarm(0);
        alarm(left ? left : GRACE_SECONDS);
    }
    errno = saved;
}

static void catch_signals(void) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, hang_up;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
}

static int run_session(Session *session) {
    for (uint32_t i = 0; i < session->branch_count; i++)
        if (session->branches[i].standard_output && isatty(STDOUT_FILENO))
            return fail(EXIT_USAGE, "standard output is a terminal; redirect it, or name a file");
    session->shows_plans = session->job->verbose;
    Delivery delivery = {.session = session};
    running = session;
    catch_signals();
    stream_frames(&delivery);
    running = NULL;
    return delivery_finish(&delivery);
}

int command_run(const Job *job) {
    if (!job->outputs[0].path)
        return fail(EXIT_USAGE, "run needs an output; add -o FILE, or -o null: to discard frames");
    Session session;
    int status = session_open(&session, job, stream_most_held(job));
    if (status == EXIT_DONE)
        status = run_session(&session);
    session_close(&session);
    return status;
}
