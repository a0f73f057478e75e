/* pixlane run */
#include <unistd.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/signals.h"
#include "cli/stream.h"

static int run_session(Session *session) {
    for (uint32_t i = 0; i < session->branch_count; i++)
        if (session->branches[i].standard_output && isatty(STDOUT_FILENO))
            return fail(EXIT_USAGE, "standard output is a terminal; redirect it, or name a file");
    session->shows_plans = session->job->verbose;
    Delivery delivery = {.session = session};
    signals_watch(session);
    stream_frames(&delivery);
    signals_watch(NULL);
    return delivery_finish(&delivery);
}

int command_run(const Job *job) {
    if (!job->outputs[0].path)
        return fail(EXIT_USAGE, "run needs an output; add -o FILE, or -o null: to discard frames");
    Session session;
    int status = session_open(&session, job, stream_most_held(job), SESSION_WRITES);
    if (status == EXIT_DONE)
        status = run_session(&session);
    session_close(&session);
    return status;
}
