#include "tune/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "opencl/device.h"

enum { DEFAULT_TIMEOUT_S = 15, LONGEST_S = 1000000, POLL_NS = 20000000, POLLS_AFTER_KILL = 100 };

/* A hang costs a whole time-out, so fewer of them are put up with. */
enum { PATIENCE = 12, COST_OF_CRASH = 1, COST_OF_HANG = 6 };

void px_line_set(PxLine line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, PX_LINE_BYTES, format, arguments);
    va_end(arguments);
}

static bool is_duration(double seconds) {
    return seconds >= 0 && seconds <= LONGEST_S;
}

pxl_status px_watch_create(const pxl_tune_options *options, double default_budget_s, size_t bytes,
                           PxWatch **created) {
    pxl_tune_options filled = options ? *options : (pxl_tune_options){0};
    if (!is_duration(filled.budget_s) || !is_duration(filled.timeout_s))
        return px_fail(PXL_ERROR_USAGE, "a budget or time-out must be 0 to %d seconds", LONGEST_S);
    if ((uint32_t)filled.optimize > PXL_OPTIMIZE_CPU)
        return px_fail(PXL_ERROR_USAGE, "the options name an unknown thing to optimize");
    filled.budget_s = filled.budget_s > 0 ? filled.budget_s : default_budget_s;
    filled.timeout_s = filled.timeout_s > 0 ? filled.timeout_s : DEFAULT_TIMEOUT_S;

    PxWatch *watch = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (watch == MAP_FAILED)
        return px_out_of_memory();
    watch->options = filled;
    watch->bytes = bytes;
    *created = watch;
    return PXL_OK;
}

void px_watch_destroy(PxWatch *watch) {
    if (watch)
        munmap(watch, watch->bytes);
}

int64_t px_watch_now(const PxWatch *watch) {
    const pxl_tune_options *options = &watch->options;
    return options->clock ? options->clock(options->context, false) : px_now_ns();
}

int64_t px_watch_cpu_time(const PxWatch *watch) {
    const pxl_tune_options *options = &watch->options;
    return options->clock ? options->clock(options->context, true) : px_cpu_time_ns();
}

static void show_progress(PxWatch *watch) {
    PxLine doing = "";
    memcpy(doing, watch->doing, sizeof doing - 1); /* a child may be writing it */
    if (watch->options.progress && !watch->options.progress(watch->options.context, doing))
        watch->cancelled = true;
}

void px_watch_step(PxWatch *watch, PxLine suspect) {
    watch->suspect = suspect;
    watch->beats++;
}

void px_watch_tell(PxWatch *watch, const char *doing, const char *what) {
    px_line_set(watch->doing, "%s %s", doing, what);
    if (!watch->in_child)
        show_progress(watch);
}

static void leave_at_once(void) {
    _exit(EXIT_FAILURE);
}

/* The child must not act as the application: run its handlers, flush its files or outlive it. */
static void detach_from_application(pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent || atexit(leave_at_once) != 0)
        leave_at_once();
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            (void)signal(number, SIG_DFL);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* Some drivers print, and standard output may carry frames. */
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0)
        dup2(nowhere, STDOUT_FILENO);
}

static void pause_briefly(void) {
    nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
}

/* An application that reaps all children itself leaves `how` as it was. */
static bool has_ended(pid_t child, int *how) {
    return waitpid(child, how, WNOHANG) != 0;
}

/* A process that is stuck inside a kernel driver may never end, so the wait is bounded. */
static void stop(pid_t child) {
    kill(child, SIGKILL);
    for (uint32_t i = 0; i < POLLS_AFTER_KILL && !has_ended(child, NULL); i++)
        pause_briefly();
}

static pxl_status explain_end(const PxWatch *watch, int how) {
    if (watch->finished)
        return px_fail(watch->status, "%s", watch->reason);
    if (!WIFSIGNALED(how))
        return px_fail(PXL_ERROR_DEVICE, "the driver ended the process");
    if (WTERMSIG(how) == SIGINT || WTERMSIG(how) == SIGTERM)
        return px_fail(PXL_INTERRUPTED, "interrupted");
    return px_fail(PXL_ERROR_DEVICE, "it crashed the process (%s)", strsignal(WTERMSIG(how)));
}

static pxl_status supervise(PxWatch *watch, pid_t child) {
    unsigned beats = watch->beats;
    int64_t last_beat = px_watch_now(watch);
    int how = 0;
    while (!has_ended(child, &how)) {
        pause_briefly();
        show_progress(watch);
        const int64_t now = px_watch_now(watch);
        if (watch->beats != beats) {
            beats = watch->beats;
            last_beat = now;
        }
        const double silence = (double)(now - last_beat) / 1e9;
        const bool hung = silence > watch->options.timeout_s;
        if (!hung && !watch->cancelled && (watch->deadline == 0 || now < watch->deadline))
            continue;
        stop(child);
        if (watch->finished)
            break;
        if (hung)
            return px_fail(PXL_ERROR_TIMEOUT, "it hung, and was stopped after %.0f s", silence);
        return px_fail(PXL_END, "the budget ran out, with no answer for %.1f s", silence);
    }
    return explain_end(watch, how);
}

static pxl_status run_in_child(PxWatch *watch, pxl_status (*work)(PxWatch *watch)) {
    const pid_t parent = getpid();
    watch->in_child = true;
    const pid_t child = fork();
    if (child == 0) {
        detach_from_application(parent);
        watch->status = work(watch);
        (void)snprintf(watch->reason, sizeof watch->reason, "%s", pxl_reason());
        watch->finished = true;
        _exit(EXIT_SUCCESS);
    }
    if (child < 0)
        return px_fail(PXL_ERROR_MEMORY, "cannot start a process: %s", strerror(errno));
    const pxl_status status = supervise(watch, child);
    if (!watch->finished && watch->suspect)
        px_line_set(watch->suspect, "%s", pxl_reason());
    return status;
}

pxl_status px_watch_run(PxWatch *watch, pxl_status (*work)(PxWatch *watch)) {
    watch->suspect = NULL;
    const bool isolate = watch->options.isolate && !px_cl_is_loaded();
    watch->finished = !isolate;
    const pxl_status status = isolate ? run_in_child(watch, work) : work(watch);
    watch->in_child = false;
    if (watch->cancelled)
        return px_fail(PXL_INTERRUPTED, "interrupted");
    return status;
}

pxl_status px_watch_persist(PxWatch *watch, pxl_status (*work)(PxWatch *watch)) {
    for (int32_t patience = PATIENCE;;) {
        const pxl_status status = px_watch_run(watch, work);
        const bool lost = status == PXL_ERROR_DEVICE || status == PXL_ERROR_TIMEOUT;
        patience -= status == PXL_ERROR_TIMEOUT ? COST_OF_HANG : COST_OF_CRASH;
        if (!lost || watch->finished || !watch->suspect || patience <= 0)
            return status;
    }
}
