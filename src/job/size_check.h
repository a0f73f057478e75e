/* Tells a JPEG whose header is damaged from a real change of size. JPEG has no checksum, so one
 * flipped bit can give a frame another size, and must not end a recording. */
#pragma once

#include "job/stages.h"

/* Set `setup` and `stages`, and zero the rest. */
typedef struct PxSizeCheck {
    const PxSetup *setup;
    const PxStages *stages;
    pxl_decoder *decoder;
    const char *input; /* of the latest frame that was let through, */
    pxl_desc stored;   /* and its description */
    bool has_doubt;    /* the frame after that was held back, for the reason in `doubt` */
    PxReason doubt;
} PxSizeCheck;

/* As pxl_source_next, but frames with a damaged size are dropped and counted. */
pxl_status px_next_checked(PxSizeCheck *check, pxl_packet *packet);
void px_size_check_free(PxSizeCheck *check);
