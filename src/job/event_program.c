#include "job/event_program.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/maths.h"
#include "base/thread.h"
#include "io/note.h"
#include "job/spawn.h"

enum {
    QUICK_MS = 500,   /* a run that takes less is worth waiting for at the end */
    TURN_MS = 2000,   /* after this, the next run starts beside it */
    GRACE_MS = 3000,  /* at the end: for the lines that wait, and again for the last one's run */
    HUNG_MS = 600000, /* after this, a run is killed if its place is needed */
    LONGEST_NAP_MS = 100
};

typedef struct Run {
    pid_t pid;
    int64_t start_ms;
} Run;

struct PxEventProgram {
    const char *name;
    int64_t millisecond_ns;
    pxl_note_handler *note;
    void *context;
    pthread_t thread;
    /* These belong to the thread. */
    Run runs[PX_MOST_PROGRAMS]; /* oldest first */
    uint32_t run_count;
    int64_t deadline_ms; /* 0 until the job has ended */

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t posted;
    const _Atomic bool *hurry; /* NULL until the job has ended */
    uint32_t first, count;
    bool has_dropped;
    char *lines[PX_MOST_WAITING_EVENTS];
};

#define SAY(program, format, ...)                                                                \
    px_send_note((program)->note, (program)->context, "--on-event %s: " format, (program)->name, \
                 __VA_ARGS__)

static int64_t now_ms(const PxEventProgram *program) {
    return px_now_ns() / program->millisecond_ns;
}

/* Called with the lock held. */
static char *take_line(PxEventProgram *program) {
    char *line = program->lines[program->first];
    program->first = (program->first + 1) % PX_MOST_WAITING_EVENTS;
    program->count--;
    return line;
}

static void drop_line(PxEventProgram *program) {
    free(take_line(program));
    program->has_dropped = true;
}

static void forget_run(PxEventProgram *program, Run *run) {
    memmove(run, run + 1, (size_t)(program->runs + --program->run_count - run) * sizeof *run);
}

/* True if a quick one has ended. An application that reaps all children itself leaves `how` 0. */
static bool reap(PxEventProgram *program) {
    bool quick = false;
    for (uint32_t i = program->run_count; i-- > 0;) {
        Run *run = &program->runs[i];
        int how = 0;
        if (waitpid(run->pid, &how, WNOHANG) == 0)
            continue;
        if (how != 0)
            SAY(program, "it ended with %s %d", WIFEXITED(how) ? "status" : "signal",
                WIFEXITED(how) ? WEXITSTATUS(how) : WTERMSIG(how));
        quick |= now_ms(program) - run->start_ms < QUICK_MS;
        forget_run(program, run);
    }
    return quick;
}

/* A process that is stuck in the kernel may never end, so the wait is bounded. */
static void kill_oldest(PxEventProgram *program) {
    const pid_t pid = program->runs[0].pid;
    SAY(program, "%s", "it took too long, and was killed");
    (void)kill(-pid, SIGKILL);
    (void)kill(pid, SIGKILL); /* it may have left its group */
    for (uint32_t naps = 0; naps < 1000 && waitpid(pid, NULL, WNOHANG) == 0; naps++)
        (void)poll(NULL, 0, 1);
    forget_run(program, program->runs);
}

static void start_run(PxEventProgram *program, const char *line) {
    if (program->run_count == PX_MOST_PROGRAMS)
        kill_oldest(program);
    Run *run = &program->runs[program->run_count];
    const int error = px_spawn(program->name, line, &run->pid);
    run->start_ms = now_ms(program);
    program->run_count += error == 0;
    if (error)
        SAY(program, "cannot run it: %s%s", strerror(error),
            error == ENOENT || error == ENOEXEC ? "; give the path of a program, or of a script "
                                                  "that begins with #!, and no arguments"
                                                : "");
}

/* How long the newest run has lasted. */
static int64_t age_ms(const PxEventProgram *program, int64_t now) {
    return program->run_count ? now - program->runs[program->run_count - 1].start_ms : TURN_MS;
}

/* The line to run now, if any. Called with the lock held. */
static char *next_line(PxEventProgram *program, int64_t now, bool quick_one_ended) {
    if (program->hurry && (!program->deadline_ms || (quick_one_ended && !*program->hurry)))
        program->deadline_ms = now + GRACE_MS;
    const bool is_late = program->hurry && now >= program->deadline_ms;
    while (is_late && program->count > 1)
        drop_line(program);
    const bool has_place =
        program->run_count < PX_MOST_PROGRAMS || now - program->runs[0].start_ms >= HUNG_MS;
    if (program->count == 0 || !(is_late || (has_place && age_ms(program, now) >= TURN_MS)))
        return NULL;
    if (program->hurry && program->count == 1)
        program->deadline_ms = now + GRACE_MS;
    return take_line(program);
}

/* Children are polled for, since SIGCHLD belongs to the application. */
static void *serve(void *argument) {
    PxEventProgram *program = argument;
    for (bool done = false; !done;) {
        const bool quick_one_ended = reap(program);
        pthread_mutex_lock(&program->lock);
        while (program->count == 0 && program->run_count == 0 && !program->hurry)
            pthread_cond_wait(&program->posted, &program->lock);
        const int64_t now = now_ms(program);
        char *line = next_line(program, now, quick_one_ended);
        done = !line && program->hurry && program->count == 0 &&
               (program->run_count == 0 || now >= program->deadline_ms);
        const bool has_dropped = program->has_dropped;
        program->has_dropped = false;
        pthread_mutex_unlock(&program->lock);

        if (has_dropped)
            SAY(program, "%s", "it is too slow, and has missed events");
        if (line)
            start_run(program, line);
        else if (!done)
            (void)poll(NULL, 0, (int)PX_MIN(1 + age_ms(program, now) / 8, LONGEST_NAP_MS));
        free(line);
    }
    while (program->run_count > 0)
        kill_oldest(program);
    return NULL;
}

pxl_status px_event_program_start(const char *name, int64_t second_ns, pxl_note_handler *note,
                                  void *context, PxEventProgram **program) {
    PxEventProgram *made = calloc(1, sizeof *made);
    if (!made)
        return px_out_of_memory();
    made->name = name;
    made->millisecond_ns = second_ns / 1000;
    made->note = note;
    made->context = context;
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->posted, NULL);
    if (!px_thread_start(&made->thread, PX_LARGE_STACK, serve, made)) {
        free(made);
        return px_out_of_memory();
    }
    *program = made;
    return PXL_OK;
}

void px_event_program_post(PxEventProgram *program, char *line) {
    pthread_mutex_lock(&program->lock);
    if (program->count == PX_MOST_WAITING_EVENTS)
        drop_line(program);
    program->lines[(program->first + program->count++) % PX_MOST_WAITING_EVENTS] = line;
    pthread_cond_signal(&program->posted);
    pthread_mutex_unlock(&program->lock);
}

void px_event_program_finish(PxEventProgram *program, const _Atomic bool *hurry) {
    pthread_mutex_lock(&program->lock);
    program->hurry = hurry;
    pthread_cond_signal(&program->posted);
    pthread_mutex_unlock(&program->lock);
    pthread_join(program->thread, NULL);
    pthread_cond_destroy(&program->posted);
    pthread_mutex_destroy(&program->lock);
    free(program);
}
