#pragma once

#include "base/status.h"
#include "pixlane.h"

/* Gives a handler, if there is one, a single line. The thread's reason stays as it is. */
void px_send_note(pxl_note_handler *handler, void *context, const char *format, ...)
    PX_PRINTF(3, 4);
