#include "job/journal.h"

#include <stdlib.h>

#include "job/event_line.h"
#include "job/setup.h"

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
    if (journal->file.path)
        px_event_file_close(&journal->file);
    px_notifier_close(&journal->notifier);
}

/* The line is in the file before the program hears of it. */
pxl_status px_journal_record(PxJournal *journal, const pxl_event *event) {
    if (event->kind == PXL_EVENT_PROGRESS)
        px_notify_progress(&journal->notifier, true);
    char *line =
        journal->file.path || journal->program ? px_event_line(event, journal->output_names) : NULL;
    if (!line)
        return PXL_OK;
    const int wait_ms = event->kind == PXL_EVENT_STOPPED ? 1000 : 0;
    const pxl_status status =
        journal->file.path ? px_event_file_append(&journal->file, line, wait_ms) : PXL_OK;
    if (journal->program)
        px_event_program_post(journal->program, line);
    else
        free(line);
    return status;
}
