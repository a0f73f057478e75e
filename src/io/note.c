#include "io/note.h"

void px_send_note(pxl_note_handler *handler, void *context, const char *format, ...) {
    if (!handler)
        return;
    PxReason text;
    va_list arguments;
    va_start(arguments, format);
    px_format_line(text, format, arguments);
    va_end(arguments);
    handler(context, text);
}
