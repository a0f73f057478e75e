#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>

static pxl_job *_Atomic running;
static atomic_bool stopping;

bool stop_requested(void) {
    return stopping;
}

static void on_stop(int number) {
    (void)number;
    stopping = true;
    pxl_job_cancel(running);
}

void signals_cancel(pxl_job *job) {
    running = job;
    if (stopping)
        pxl_job_cancel(job);
}

void signals_catch(void) {
    struct sigaction stop = {.sa_handler = on_stop, .sa_flags = SA_RESTART}, hang_up;
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    /* nohup must keep working. */
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &stop, NULL);
}
