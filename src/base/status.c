#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char reason[PX_REASON_BYTES];

const char *pxl_reason(void) {
    return reason;
}

void px_set_reason(const char *format, ...) {
    char text[sizeof reason];
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(text, sizeof text, format, arguments) < 0)
        text[0] = '\0';
    va_end(arguments);

    size_t length = 0;
    for (; text[length] != '\0'; length++) {
        reason[length] = text[length];
        if ((unsigned char)text[length] < ' ' || text[length] == '\x7f')
            reason[length] = '?';
    }
    reason[length] = '\0';
}
