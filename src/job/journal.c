#include "job/journal.h"

#include <stdlib.h>

#include "base/thread.h"
#include "job/event_line.h"
#include "job/setup.h"

typedef struct PxLineQueue {
    pxl_note_handler *note;
    void *context;
    pthread_t thread;
    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    bool has_ended, has_dropped;
    uint32_t first, count;
    char *lines[PX_MOST_WAITING_EVENTS];
} PxLineQueue;

static pxl_status keep_name(PxSetup *setup, const char *given, const char **kept) {
    if (given && *given == '\0')
        return px_fail(PXL_ERROR_USAGE, "the name of the events file or program is empty");
    return !given || (*kept = px_arena_string(&setup->strings, given)) ? PXL_OK
                                                                       : px_out_of_memory();
}

pxl_status px_journal_open(PxJournal *journal, PxSetup *setup) {
    const pxl_job_options *options = &setup->options;
    journal->file.fd = -1;
    if (options->dry_run)
        return PXL_OK;
    for (uint32_t i = 0; i < setup->output_count; i++)
        journal->output_names[i] = setup->outputs[i].options.name;
    PX_TRY(keep_name(setup, options->events_file, &journal->file.path));
    PX_TRY(keep_name(setup, options->on_event, &journal->program_name));
    if (journal->file.path)
        PX_TRY(px_event_file_check(journal->file.path));
    return options->notify ? px_notifier_open(&journal->notifier) : PXL_OK;
}

void px_journal_close(PxJournal *journal) {
    px_journal_finish_writer(journal);
    if (journal->file.path)
        px_event_file_close(&journal->file);
    px_notifier_close(&journal->notifier);
}

/* Takes over the line. It is in the file before the program hears of it. */
static pxl_status publish(PxJournal *journal, char *line, int wait_ms) {
    const pxl_status status =
        journal->file.path ? px_event_file_append(&journal->file, line, wait_ms) : PXL_OK;
    if (journal->program)
        px_event_program_post(journal->program, line);
    else
        free(line);
    return status;
}

/* NULL once the queue has ended and is empty. */
static char *await_line(PxLineQueue *queue) {
    char *line = NULL;
    pthread_mutex_lock(&queue->lock);
    while (queue->count == 0 && !queue->has_ended)
        pthread_cond_wait(&queue->changed, &queue->lock);
    if (queue->count > 0) {
        line = queue->lines[queue->first];
        queue->first = (queue->first + 1) % PX_MOST_WAITING_EVENTS;
        queue->has_dropped &= --queue->count > 0;
    }
    pthread_mutex_unlock(&queue->lock);
    return line;
}

static void *write_lines(void *argument) {
    PxJournal *journal = argument;
    PxLineQueue *queue = journal->queue;
    for (char *line; (line = await_line(queue)) != NULL;)
        if (publish(journal, line, 0) != PXL_OK)
            queue->note(queue->context, pxl_reason());
    return NULL;
}

/* Takes over the line. Fails for the first that is lost, and then not until the queue has emptied.
 */
static pxl_status post_line(PxLineQueue *queue, char *line, const char *path) {
    pthread_mutex_lock(&queue->lock);
    const bool is_full = queue->count == PX_MOST_WAITING_EVENTS;
    const bool is_news = is_full && !queue->has_dropped;
    queue->has_dropped |= is_full;
    if (is_full)
        free(line);
    else
        queue->lines[(queue->first + queue->count++) % PX_MOST_WAITING_EVENTS] = line;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    return is_news ? px_fail(PXL_ERROR_IO, "%s: its disk is too slow, and events are lost", path)
                   : PXL_OK;
}

static void free_queue(PxJournal *journal) {
    pthread_cond_destroy(&journal->queue->changed);
    pthread_mutex_destroy(&journal->queue->lock);
    free(journal->queue);
    journal->queue = NULL;
}

pxl_status px_journal_start_writer(PxJournal *journal, pxl_note_handler *note, void *context) {
    if (!journal->file.path)
        return PXL_OK;
    PxLineQueue *queue = journal->queue = calloc(1, sizeof *queue);
    if (!queue)
        return px_out_of_memory();
    queue->note = note;
    queue->context = context;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    if (px_thread_start(&queue->thread, PX_LARGE_STACK, write_lines, journal))
        return PXL_OK;
    free_queue(journal);
    return px_out_of_memory();
}

void px_journal_finish_writer(PxJournal *journal) {
    PxLineQueue *queue = journal->queue;
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->has_ended = true;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->thread, NULL);
    free_queue(journal);
}

pxl_status px_journal_record(PxJournal *journal, const pxl_event *event) {
    if (event->kind == PXL_EVENT_PROGRESS)
        px_notify_progress(&journal->notifier, true);
    char *line =
        journal->file.path || journal->program ? px_event_line(event, journal->output_names) : NULL;
    if (!line)
        return PXL_OK;
    return journal->queue ? post_line(journal->queue, line, journal->file.path)
                          : publish(journal, line, event->kind == PXL_EVENT_STOPPED ? 1000 : 0);
}
