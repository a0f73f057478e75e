/* Tells a JPEG whose header is damaged from a real change of size. JPEG has no checksum, so one
 * flipped bit can give a frame another size, and that must not end a recording. */
#pragma once

#include "job/frame.h"
#include "job/stages.h"

/* Set `setup` and `stages`, and zero the rest. */
typedef struct PxSizeCheck {
    const PxSetup *setup;
    const PxStages *stages;
    pxl_decoder *decoder;
    const char *input; /* of the latest frame that every output could take, */
    pxl_desc stored;   /* and its description */
    pxl_desc doubted;  /* of the frame after that, if it was withheld; else zero */
    bool has_told;
} PxSizeCheck;

/* Looks at each frame that has been read, in order. One whose data is too short for its size is
 * dropped. One that only seems to be damaged is withheld from the outputs that it would end. */
void px_check_frame_size(PxSizeCheck *check, PxFrame *frame);
void px_size_check_free(PxSizeCheck *check);
