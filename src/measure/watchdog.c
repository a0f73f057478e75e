#include "measure/watchdog.h"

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

/* A hang costs a whole time-out, so a device is allowed fewer hangs than crashes. */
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

pxl_status px_watchdog_create(const pxl_tune_options *options, double default_budget_s,
                              size_t bytes, PxWatchdog **created) {
    pxl_tune_options filled = options ? *options : (pxl_tune_options){0};
    PX_TRY(px_check_reserved(&filled, pxl_tune_options));
    if (!is_duration(filled.budget_s) || !is_duration(filled.timeout_s))
        return px_fail(PXL_ERROR_USAGE, "a budget or time-out must be 0 to %d seconds", LONGEST_S);
    if ((uint32_t)filled.optimize > PXL_OPTIMIZE_CPU)
        return px_fail(PXL_ERROR_USAGE, "the options name an unknown thing to optimize");
    filled.budget_s = filled.budget_s > 0 ? filled.budget_s : default_budget_s;
    filled.timeout_s = filled.timeout_s > 0 ? filled.timeout_s : DEFAULT_TIMEOUT_S;

    PxWatchdog *watchdog =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (watchdog == MAP_FAILED)
        return px_out_of_memory();
    watchdog->options = filled;
    watchdog->bytes = bytes;
    *created = watchdog;
    return PXL_OK;
}

void px_watchdog_destroy(PxWatchdog *watchdog) {
    if (watchdog)
        munmap(watchdog, watchdog->bytes);
}

int64_t px_watchdog_now(const PxWatchdog *watchdog) {
    const pxl_tune_options *options = &watchdog->options;
    return options->clock ? options->clock(options->context, false) : px_now_ns();
}

int64_t px_watchdog_cpu_time(const PxWatchdog *watchdog) {
    const pxl_tune_options *options = &watchdog->options;
    return options->clock ? options->clock(options->context, true) : px_cpu_time_ns();
}

static void show_progress(PxWatchdog *watchdog) {
    PxLine doing = "";
    memcpy(doing, watchdog->doing, sizeof doing - 1); /* a child may be writing it */
    if (watchdog->options.progress && !watchdog->options.progress(watchdog->options.context, doing))
        watchdog->cancelled = true;
}

void px_watchdog_step(PxWatchdog *watchdog, PxLine suspect) {
    watchdog->suspect = suspect;
    watchdog->beats++;
}

void px_watchdog_tell(PxWatchdog *watchdog, const char *doing, const char *what) {
    px_line_set(watchdog->doing, "%s %s", doing, what);
    if (!watchdog->in_child)
        show_progress(watchdog);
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

static pxl_status explain_end(const PxWatchdog *watchdog, int how) {
    if (watchdog->finished)
        return px_fail(watchdog->status, "%s", watchdog->reason);
    if (!WIFSIGNALED(how))
        return px_fail(PXL_ERROR_DEVICE, "the driver ended the process");
    if (WTERMSIG(how) == SIGINT || WTERMSIG(how) == SIGTERM)
        return px_fail(PXL_INTERRUPTED, "interrupted");
    return px_fail(PXL_ERROR_DEVICE, "it crashed the process (%s)", strsignal(WTERMSIG(how)));
}

static pxl_status supervise(PxWatchdog *watchdog, pid_t child) {
    unsigned beats = watchdog->beats;
    int64_t last_beat = px_watchdog_now(watchdog);
    int how = 0;
    while (!has_ended(child, &how)) {
        pause_briefly();
        show_progress(watchdog);
        const int64_t now = px_watchdog_now(watchdog);
        if (watchdog->beats != beats) {
            beats = watchdog->beats;
            last_beat = now;
        }
        const double silence = (double)(now - last_beat) / 1e9;
        const bool hung = silence > watchdog->options.timeout_s;
        if (!hung && !watchdog->cancelled && (watchdog->deadline == 0 || now < watchdog->deadline))
            continue;
        stop(child);
        if (watchdog->finished)
            break;
        if (hung)
            return px_fail(PXL_ERROR_TIMEOUT, "it hung, and was stopped after %.0f s", silence);
        return px_fail(PXL_END, "the budget ran out, with no answer for %.1f s", silence);
    }
    return explain_end(watchdog, how);
}

static pxl_status run_in_child(PxWatchdog *watchdog, pxl_status (*work)(PxWatchdog *watchdog)) {
    const pid_t parent = getpid();
    watchdog->in_child = true;
    const pid_t child = fork();
    if (child == 0) {
        detach_from_application(parent);
        watchdog->status = work(watchdog);
        (void)snprintf(watchdog->reason, sizeof watchdog->reason, "%s", pxl_reason());
        watchdog->finished = true;
        _exit(EXIT_SUCCESS);
    }
    if (child < 0)
        return px_fail(PXL_ERROR_MEMORY, "cannot start a process: %s", strerror(errno));
    const pxl_status status = supervise(watchdog, child);
    if (!watchdog->finished && watchdog->suspect)
        px_line_set(watchdog->suspect, "%s", pxl_reason());
    return status;
}

pxl_status px_watchdog_run(PxWatchdog *watchdog, pxl_status (*work)(PxWatchdog *watchdog)) {
    watchdog->suspect = NULL;
    const bool isolate = watchdog->options.isolate && !px_cl_is_loaded();
    watchdog->finished = !isolate;
    const pxl_status status = isolate ? run_in_child(watchdog, work) : work(watchdog);
    watchdog->in_child = false;
    if (watchdog->cancelled)
        return px_fail(PXL_INTERRUPTED, "interrupted");
    return status;
}

pxl_status px_watchdog_persist(PxWatchdog *watchdog, pxl_status (*work)(PxWatchdog *watchdog)) {
    for (int32_t patience = PATIENCE;;) {
        const pxl_status status = px_watchdog_run(watchdog, work);
        const bool lost = status == PXL_ERROR_DEVICE || status == PXL_ERROR_TIMEOUT;
        patience -= status == PXL_ERROR_TIMEOUT ? COST_OF_HANG : COST_OF_CRASH;
        if (!lost || watchdog->finished || !watchdog->suspect || patience <= 0)
            return status;
    }
}
