/* From what the user wrote to the glyphs of one frame's caption. */
#pragma once

#include <stdint.h>

enum { PX_MAX_CAPTION = 1024 };

/* Glyph numbers and '\n', ending in 0. */
typedef struct PxCaption {
    uint8_t glyphs[PX_MAX_CAPTION + 1];
} PxCaption;

/* Fills in the strftime fields of `text`, in local time, and decodes its UTF-8. Any bytes are
 * accepted, and what does not fit is left off. Allocates nothing once tzset has run. */
void px_write_caption(const char *text, int64_t wall_clock_ns, PxCaption *caption);
