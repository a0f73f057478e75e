/* The start of a frame's way: reading it, and deciding what each output needs of it. One thread at
 * a time calls this, in frame order. */
#pragma once

#include "job/frame.h"
#include "job/size_check.h"

typedef struct PxIntake {
    const PxSetup *setup;
    const PxStages *stages;
    PxSizeCheck size_check;
    /* The decisions for the latest kind of JPEG, which the next frame is likely to share. */
    pxl_desc stored;
    pxl_decode_request requests[PXL_MAX_OUTPUTS];
} PxIntake;

void px_intake_init(PxIntake *intake, const PxSetup *setup, const PxStages *stages);
void px_intake_free(PxIntake *intake);

void px_intake_read(PxIntake *intake, PxFrame *frame);
