/* Runs the user's program for each event, from a thread of its own, so that no frame waits for it.
 * docs/unattended.md gives the rules. */
#pragma once

#include "base/status.h"

enum { PX_MOST_WAITING_EVENTS = 1000, PX_MOST_PROGRAMS = 8 };

typedef struct PxEventProgram PxEventProgram;

/* `name` outlives it. `note` hears of trouble, on its thread. Its time limits count in units of
 * `second_ns`, which tests shorten. */
pxl_status px_event_program_start(const char *name, int64_t second_ns, pxl_note_handler *note,
                                  void *context, PxEventProgram **program);
/* Takes over the line, which is from malloc. If too many wait, the oldest is dropped. */
void px_event_program_post(PxEventProgram *program, char *line);
/* Waits a few seconds for what is left, and longer while runs end quickly unless `hurry` is set.
 * The last line is always run. Then it kills what still runs, and frees the program. */
void px_event_program_finish(PxEventProgram *program, const _Atomic bool *hurry);
