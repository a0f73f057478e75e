#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* timeout(1) and a closing terminal send their signal twice. That still ends the process, but
 * leaves it time to close its outputs. */
enum { ECHO_MS = 100, GRACE_S = 5 };

static pxl_job *_Atomic running;
static atomic_bool stopping;
static atomic_uint first_ms;
static atomic_int echoed;

bool stop_requested(void) {
    return stopping;
}

/* The first process of a container ignores a signal that it does not handle. */
static void end_by(int number) {
    pxl_opencl_note_stop(); // NOLINT(bugprone-signal-handler): it only touches atomics
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    (void)signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    (void)raise(number);
    _exit(128 + number);
}

static void on_grace_over(int number) {
    (void)number;
    end_by(echoed);
}

static void on_stop(int number) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const unsigned now_ms = (unsigned)now.tv_sec * 1000 + (unsigned)(now.tv_nsec / 1000000);
    if (!stopping) {
        first_ms = now_ms;
        stopping = true;
        pxl_job_cancel(running);
    } else if (now_ms - first_ms >= ECHO_MS) {
        end_by(number);
    } else if (atomic_exchange(&echoed, number) == 0) {
        (void)signal(SIGALRM, on_grace_over);
        alarm(GRACE_S);
    }
}

static void on_trigger(int number) {
    (void)number;
    pxl_job_trigger(running);
}

void signals_cancel(pxl_job *job) {
    running = job;
    if (stopping)
        pxl_job_cancel(job);
}

void signals_catch(void) {
    struct sigaction stop = {.sa_handler = on_stop, .sa_flags = SA_RESTART}, hang_up;
    sigfillset(&stop.sa_mask);
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_trigger, .sa_flags = SA_RESTART}, NULL);
    /* nohup must keep working. */
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &stop, NULL);
}

static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
enum { CRASH_KINDS = sizeof crashes / sizeof *crashes };
static struct sigaction before_crashes[CRASH_KINDS];

/* A fault happens again on return, and then meets the earlier action. A signal that another process
 * sent is no crash. */
static void on_crash(int number, siginfo_t *info, void *context) {
    (void)context;
    const bool is_fault = info->si_code > 0;
    if (is_fault || info->si_pid == getpid())
        pxl_opencl_note_crash();
    for (size_t i = 0; i < CRASH_KINDS; i++)
        if (crashes[i] == number)
            sigaction(number, &before_crashes[i], NULL);
    if (!is_fault)
        (void)raise(number);
}

void signals_note_crashes(void) {
    static bool noting;
    const struct sigaction note = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < CRASH_KINDS && !noting; i++)
        sigaction(crashes[i], &note, &before_crashes[i]);
    noting = true;
}

/* Only glibc tells a handler the status, and GPU drivers need glibc. */
#ifdef __GLIBC__
static void leave_at_once(int status, void *context) {
    (void)context;
    if (!pxl_opencl_has_hung())
        return;
    (void)fflush(stdout);
    _exit(status);
}

/* The last handler runs first, and a driver adds its own as late as its first launch. */
void signals_outlive_driver(void) {
    static atomic_bool added[2];
    if (!atomic_exchange(&added[pxl_opencl_has_hung()], true))
        (void)on_exit(leave_at_once, NULL);
}
#else
void signals_outlive_driver(void) {}
#endif
