/* Decoding and encoding a frame. Any number of threads may do this at once, each on its own. */
#pragma once

#include "job/frame.h"

/* Gives each output its `input`. Outputs that need the same decode share it. A JPEG that is only
 * forwarded is just checked, unless `always` asks for its pixels. */
void px_frame_decode(PxFrame *frame, const PxSetup *setup, bool always);
/* Gives each output its `packet`, and its hash if the job wants one. */
void px_frame_encode(PxFrame *frame, const PxSetup *setup);
