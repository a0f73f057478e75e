#include "base/status.h"

#include <stdio.h>
#include <string.h>

static _Thread_local char reason[PX_REASON_BYTES];

const char *pxl_reason(void) {
    return reason;
}

void px_format_line(PxReason line, const char *format, va_list arguments) {
    if (vsnprintf(line, PX_REASON_BYTES, format, arguments) < 0)
        line[0] = '\0';
    for (char *letter = line; *letter != '\0'; letter++)
        if ((unsigned char)*letter < ' ' || *letter == '\x7f')
            *letter = '?';
}

void px_set_reason(const char *format, ...) {
    PxReason line;
    va_list arguments;
    va_start(arguments, format);
    px_format_line(line, format, arguments);
    va_end(arguments);
    memcpy(reason, line, strlen(line) + 1);
}

pxl_status px_check_zero(const void *reserved, size_t bytes, const char *type) {
    const uint8_t *first = reserved;
    if (*first == 0 && memcmp(first, first + 1, bytes - 1) == 0)
        return PXL_OK;
    return px_fail(PXL_ERROR_USAGE,
                   "a %s has reserved fields set; zero the struct first, or use a later pixlane",
                   type);
}
