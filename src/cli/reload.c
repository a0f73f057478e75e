#include "cli/reload.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/job.h"
#include "cli/message.h"
#include "cli/signals.h"

/* Frees arguments that nothing points to any more. */
static void release(const Reloader *reloader, Arguments *args) {
    if (!args || args == &reloader->original || args == reloader->running ||
        args == reloader->accepted || args == reloader->spare)
        return;
    arguments_free(args);
    free(args);
}

static void replace(Reloader *reloader, Arguments **slot, Arguments *args) {
    Arguments *before = *slot;
    *slot = args;
    release(reloader, before);
}

static sigset_t only_hang_up(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGHUP);
    return set;
}

void reloader_init(Reloader *reloader, const Arguments *args) {
    *reloader = (Reloader){*args, &reloader->original, &reloader->original};
    const sigset_t hang_up = only_hang_up();
    if (args->job_file)
        pthread_sigmask(SIG_BLOCK, &hang_up, NULL);
}

void reloader_free(Reloader *reloader) {
    replace(reloader, &reloader->running, NULL);
    replace(reloader, &reloader->accepted, NULL);
    replace(reloader, &reloader->spare, NULL);
}

static int read_again(const Arguments *original, Arguments *args) {
    struct stat file;
    if (!args)
        return fail_memory();
    if (stat(original->job_file, &file) == 0 && !S_ISREG(file.st_mode))
        return fail(EXIT_USAGE, "%s: only a regular file can be read again", original->job_file);
    TRY(arguments_parse(original->argc, original->argv, args));
    TRY(arguments_check(args));
    return arguments_check_run(args);
}

static void reload(Reloader *reloader) {
    const char *name = reloader->original.job_file;
    Arguments *args = calloc(1, sizeof *args);
    JobRequest request = {0};
    int status = read_again(&reloader->original, args);
    if (status == EXIT_DONE)
        status = job_request_of(args, &request);
    const bool only_stages = status == EXIT_DONE && args->digest == reloader->running->digest;
    const pxl_status taken =
        pxl_job_reload(reloader->job, status == EXIT_DONE ? &request.options : NULL, only_stages);
    if (status != EXIT_DONE || check(taken, NULL) != EXIT_DONE) {
        say_error("%s is not reloaded; the job goes on as it was", name);
        release(reloader, args);
        return;
    }
    pxl_job_info info;
    pxl_job_get_info(reloader->job, &info);
    const bool restarts = info.end == PXL_JOB_RELOADED;
    replace(reloader, restarts ? &reloader->spare : &reloader->accepted, args);
    reloader->has_ended_job = restarts;
    say_note("%s is reloaded%s", name, restarts ? "; the job restarts" : "");
}

static void *watch(void *context) {
    Reloader *reloader = context;
    const sigset_t hang_up = only_hang_up();
    int number = 0;
    while (!reloader->has_ended_job && sigwait(&hang_up, &number) == 0 && reloader->is_watching)
        reload(reloader);
    return NULL;
}

int reloader_watch(Reloader *reloader, pxl_job *job) {
    if (!reloader->original.job_file)
        return EXIT_DONE;
    reloader->job = job;
    reloader->has_ended_job = false;
    reloader->is_watching = true;
    /* Planning needs more stack than musl gives by default. */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 8 << 20);
    const int error = pthread_create(&reloader->thread, &attributes, watch, reloader);
    pthread_attr_destroy(&attributes);
    return error ? fail_memory() : EXIT_DONE;
}

void reloader_stop_watching(Reloader *reloader) {
    if (!reloader->is_watching)
        return;
    reloader->is_watching = false;
    pthread_kill(reloader->thread, SIGHUP);
    pthread_join(reloader->thread, NULL);
}

bool reloader_next(Reloader *reloader, const pxl_job_info *ended, int status) {
    Arguments *next = reloader->spare, *before = reloader->accepted;
    const bool goes_back = ended->end != PXL_JOB_RELOADED;
    if (!next || stop_requested() || (goes_back && (status == EXIT_DONE || ended->frames > 0)))
        return false;
    if (goes_back)
        say_error("%s is not reloaded; the job starts again as it was", next->job_file);
    reloader->spare = before;
    reloader->accepted = next;
    replace(reloader, &reloader->running, next);
    if (goes_back)
        replace(reloader, &reloader->spare, NULL);
    return true;
}
