/* What a job that is left alone tells the world: its events file, its event program and systemd. */
#pragma once

#include "job/event_file.h"
#include "job/event_program.h"
#include "job/notifier.h"

typedef struct PxJournal {
    PxEventFile file;
    struct PxLineQueue *queue; /* while a thread writes the file */
    const char *program_name;  /* or NULL */
    PxEventProgram *program;   /* while the job runs */
    PxNotifier notifier;
    const char *output_names[PXL_MAX_OUTPUTS];
} PxJournal;

struct PxSetup;

/* Checks what the setup's options name, and makes no file. The journal, zeroed at first, must be
 * closed afterwards whether or not this succeeds. */
pxl_status px_journal_open(PxJournal *journal, struct PxSetup *setup);
void px_journal_close(PxJournal *journal);
/* Between these, a thread of the journal's writes the file, if there is one, so that a slow disk
 * holds up no caller. `note` hears of trouble on that thread. The second waits for every line. */
pxl_status px_journal_start_writer(PxJournal *journal, pxl_note_handler *note, void *context);
void px_journal_finish_writer(PxJournal *journal);
/* One thread at a time. It fails when the file begins to fail, which deserves a note. */
pxl_status px_journal_record(PxJournal *journal, const pxl_event *event);
