/* Decoding and encoding a frame. Any number of threads may do this at once, each on its own. */
#pragma once

#include "job/frame.h"

/* Whether the frame that is decoded for `made` holds all that `wanted` asks for. */
static inline bool px_decode_serves(const pxl_decode_request *made,
                                    const pxl_decode_request *wanted) {
    return made->divisor == wanted->divisor && (!made->luma_only || wanted->luma_only);
}

/* Gives each output its `input`, and a lossless one its `moved`. Outputs share a decode where they
 * can. A JPEG that is only forwarded is at most checked, unless `always` asks for its pixels. */
void px_frame_decode(PxFrame *frame, const PxSetup *setup, bool always);
/* Gives each output its `packet`, and its hash if the job wants one. */
void px_frame_encode(PxFrame *frame, const PxSetup *setup);
