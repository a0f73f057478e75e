#include "plan/notice.h"

#include <stdio.h>

#include "base/maths.h"

/* At size 1. The margins keep a short notice from filling the frame. */
enum { LETTER_WIDTH = 6, LETTER_HEIGHT = 10, MARGIN_X = 24, MARGIN_Y = 70, MOST_SIZE = 128 };

static uint32_t centre(uint32_t room, uint32_t length) {
    return room > length ? (room - length) / 2 : 0;
}

void px_notice_stages(const char *text, uint32_t width, uint32_t height,
                      char stages[PX_NOTICE_STAGES_BYTES]) {
    char caption[2 * PX_MOST_NOTICE_BYTES + 1] = " ", *to = caption;
    uint32_t across = 0, down = LETTER_HEIGHT;
    for (uint32_t x = 0; *text != '\0'; text++) {
        const bool ends_line = *text == '\n';
        if (ends_line || *text == '%')
            *to++ = '%';
        else if (*text == '\'' || *text == '\\')
            *to++ = '\\';
        *to++ = (char)(ends_line ? 'n' : *text);
        const bool starts_letter = (*text & 0xC0) != 0x80; /* in UTF-8 */
        x = ends_line ? 0 : x + (starts_letter ? LETTER_WIDTH : 0);
        across = PX_MAX(across, x);
        down += ends_line ? LETTER_HEIGHT : 0;
    }
    const uint32_t fitting = PX_MIN(width / (across + MARGIN_X), height / (down + MARGIN_Y));
    const uint32_t size = PX_MIN(PX_MAX(fitting, 1U), (uint32_t)MOST_SIZE);
    (void)snprintf(stages, PX_NOTICE_STAGES_BYTES, "text='%s':at=%u/%u:size=%u", caption,
                   centre(width, across * size), centre(height, down * size), size);
}
