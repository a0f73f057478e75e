/* SIGINT, SIGTERM and SIGHUP end a run: the source is cancelled at once, and a second later so are
 * the waits for a reader that has stalled. */
#pragma once

#include "cli/session.h"

/* Before any thread starts. NULL, before the session is closed, makes signals do nothing. */
void signals_watch(const Session *session);
/* Around the writing of frames, on the thread that writes. */
void signals_interrupt_writes(bool allowed);
