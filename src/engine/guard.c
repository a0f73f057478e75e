#include "engine/guard.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/cpu_features.h"
#include "base/maths.h"
#include "base/status.h"
#include "base/thread.h"
#include "opencl/device.h"

/* Waking a sleeper takes about as long as a short piece of work, so both threads spin first. Where
 * short pieces follow each other without a pause and cores are to spare, they never sleep: a fast
 * GPU would wait for them half the time. A job that a camera paces never gets that far. */
enum { SPIN_NS = 50000, BRISK_NS = 2000000, BRISK_PIECES = 16, BRISK_CORES = 4 };
enum { LOOKS_IN_TIMEOUT = 16 };

struct PxGuard {
    PxClWatch watch;
    double timeout_s;
    uint32_t cores;
    uint32_t brisk_pieces; /* in a row, each of which ended soon after the one before */
    int64_t last_end;
    atomic_uint spin_ns;
    pthread_t thread;
    bool given_up;

    pthread_mutex_t lock;
    pthread_cond_t work_ready, work_done;
    /* The thread owns what follows while this is set. It is changed under the lock. */
    atomic_bool has_work;
    PxGuardedWork *work; /* NULL ends the thread */
    void *context;
    pxl_status status;
    const char *reason, *build_log; /* the thread's own */
};

static bool spin_until(const PxGuard *guard, bool has_work) {
    const int64_t deadline = px_now_ns() + guard->spin_ns;
    while (guard->has_work != has_work)
        if (px_now_ns() >= deadline)
            return false;
    return true;
}

static void hand_over(PxGuard *guard, bool has_work) {
    pthread_mutex_lock(&guard->lock);
    guard->has_work = has_work;
    pthread_mutex_unlock(&guard->lock);
    pthread_cond_signal(has_work ? &guard->work_ready : &guard->work_done);
}

/* A crash with its signal blocked would bypass the program's handler. */
static void admit_crashes(void) {
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < PX_COUNT(crashes); i++)
        sigaddset(&set, crashes[i]);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

static void do_work(PxGuard *guard) {
    for (;;) {
        if (!spin_until(guard, true)) {
            pthread_mutex_lock(&guard->lock);
            while (!guard->has_work)
                pthread_cond_wait(&guard->work_ready, &guard->lock);
            pthread_mutex_unlock(&guard->lock);
        }
        if (!guard->work)
            return;
        px_cl_set_build_log("");
        guard->status = guard->work(guard->context);
        guard->reason = pxl_reason();
        guard->build_log = pxl_opencl_build_log();
        hand_over(guard, false);
    }
}

/* LLVM's compilers replace the thread's signal stack, and AddressSanitizer expects to find its own.
 */
static void *serve(void *argument) {
    PxGuard *guard = argument;
    stack_t signal_stack = {.ss_flags = SS_DISABLE};
    sigaltstack(NULL, &signal_stack);
    admit_crashes();
    px_cl_watch_thread(&guard->watch);
    do_work(guard);
    sigaltstack(&signal_stack, NULL);
    return NULL;
}

static void free_guard(PxGuard *guard) {
    pthread_cond_destroy(&guard->work_done);
    pthread_cond_destroy(&guard->work_ready);
    pthread_mutex_destroy(&guard->lock);
    free(guard);
}

void px_guard_set_timeout(PxGuard *guard, double timeout_s) {
    guard->timeout_s = timeout_s;
}

pxl_status px_guard_create(PxGuardOptions options, PxGuard **created) {
    *created = NULL;
    if (options.timeout_s <= 0)
        return PXL_OK;
    PxGuard *guard = calloc(1, sizeof *guard);
    if (!guard)
        return px_out_of_memory();
    guard->watch.trace = options.trace;
    px_guard_set_timeout(guard, options.timeout_s);
    guard->cores = px_allowed_cores();
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_mutex_init(&guard->lock, NULL);
    pthread_cond_init(&guard->work_ready, NULL);
    pthread_cond_init(&guard->work_done, &monotonic);
    pthread_condattr_destroy(&monotonic);
    if (!px_thread_start(&guard->thread, PX_LARGE_STACK, serve, guard)) {
        free_guard(guard);
        return px_fail(PXL_ERROR_MEMORY, "cannot start a thread for the OpenCL driver");
    }
    *created = guard;
    return PXL_OK;
}

void px_guard_destroy(PxGuard *guard) {
    if (!guard)
        return;
    if (guard->given_up) {
        pthread_detach(guard->thread);
        px_cl_keep_for_ever(guard);
        return;
    }
    guard->work = NULL;
    hand_over(guard, true);
    pthread_join(guard->thread, NULL);
    free_guard(guard);
}

/* A board's compiler can be slow, and a build that is given up is never cached. */
enum { TIMEOUTS_IN_BUILD = 8 };

/* False if the work is still going on after a share of the timeout. */
static bool wait_a_while(PxGuard *guard) {
    const int64_t end = px_now_ns() + (int64_t)(guard->timeout_s * 1e9 / LOOKS_IN_TIMEOUT);
    const struct timespec until = {(time_t)(end / PX_NS_PER_SECOND),
                                   (long)(end % PX_NS_PER_SECOND)};
    pthread_mutex_lock(&guard->lock);
    while (guard->has_work &&
           pthread_cond_timedwait(&guard->work_done, &guard->lock, &until) != ETIMEDOUT) {
    }
    const bool done = !guard->has_work;
    pthread_mutex_unlock(&guard->lock);
    return done;
}

/* Silence is counted in looks and not by the clock, so a process that was stopped for an hour has
 * lost only one. A thread behind a lock waits as long as the lock's holder is not given up. */
static void await_work(PxGuard *guard) {
    uint32_t seen = 0, looks = 0;
    while (!guard->given_up && !wait_a_while(guard)) {
        const uint32_t state = guard->watch.state;
        looks = state == seen ? looks + 1 : 0;
        seen = state;
        const uint32_t timeouts = px_cl_where(state) == PX_CL_IN_BUILD ? TIMEOUTS_IN_BUILD : 1;
        if (px_cl_is_in_driver(state) ? looks >= timeouts * LOOKS_IN_TIMEOUT
                                      : state != 0 && pxl_opencl_has_hung())
            guard->given_up = px_cl_give_up(&guard->watch, state, timeouts * guard->timeout_s);
    }
}

static void choose_spin(PxGuard *guard) {
    const int64_t now = px_now_ns();
    guard->brisk_pieces = now - guard->last_end < BRISK_NS ? guard->brisk_pieces + 1 : 0;
    guard->last_end = now;
    if (guard->cores >= BRISK_CORES && guard->brisk_pieces >= BRISK_PIECES)
        guard->spin_ns = BRISK_NS;
    else
        guard->spin_ns = guard->cores > 1 ? SPIN_NS : 0;
}

pxl_status px_guard_run(PxGuard *guard, PxGuardedWork *work, void *context) {
    PX_TRY(px_cl_check_alive());
    if (!guard)
        return work(context);
    guard->work = work;
    guard->context = context;
    hand_over(guard, true);
    if (!spin_until(guard, false))
        await_work(guard);
    choose_spin(guard);
    if (guard->given_up)
        return px_cl_check_alive();
    if (guard->build_log[0] != '\0')
        px_cl_set_build_log(guard->build_log);
    return guard->status == PXL_OK ? PXL_OK : px_fail(guard->status, "%s", guard->reason);
}

pxl_status px_guard_once(PxGuardOptions options, PxGuardedWork *work, void *context) {
    PxGuard *guard = NULL;
    PX_TRY(px_cl_check_alive());
    PX_TRY(px_guard_create(options, &guard));
    const pxl_status status = px_guard_run(guard, work, context);
    px_guard_destroy(guard);
    return status;
}
