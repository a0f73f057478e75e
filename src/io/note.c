#include "io/note.h"

#include <stdarg.h>
#include <stdio.h>

void px_send_note(pxl_note_handler *handler, void *context, const char *format, ...) {
    if (!handler)
        return;
    char text[PX_REASON_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *letter = text; *letter != '\0'; letter++)
        if ((unsigned char)*letter < ' ' || *letter == '\x7f')
            *letter = '?';
    handler(context, text);
}
