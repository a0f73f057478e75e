/* Stage text that writes a notice in the middle of a frame. */
#pragma once

#include "pixlane.h"

enum { PX_MOST_NOTICE_BYTES = 200, PX_NOTICE_STAGES_BYTES = 2 * PX_MOST_NOTICE_BYTES + 64 };

/* `text` is taken literally, and is at most PX_MOST_NOTICE_BYTES long. */
void px_notice_stages(const char *text, uint32_t width, uint32_t height,
                      char stages[PX_NOTICE_STAGES_BYTES]);
