/* The start of a frame's way: reading it, and deciding what each output needs of it. One thread at
 * a time calls this, in frame order. */
#pragma once

#include "base/pace.h"
#include "job/live_view.h"
#include "job/output_queue.h"
#include "job/size_check.h"
#include "job/updates.h"

typedef struct PxIntake {
    const PxSetup *setup;
    PxUpdates *updates;
    PxOutputQueue *const *queues; /* by output; NULL unless it is optional */
    PxSizeCheck size_check;
    PxPlayback playback;
    PxPace paces[PXL_MAX_OUTPUTS];
    /* The decisions for the latest kind of frame, which the next one is likely to share. */
    uint64_t kind;
    pxl_desc stored; /* zero if they must be made again */
    bool is_jpeg;
    PxOutputSet forwarded;
    PxOutputSet skippable; /* optional outputs whose stages can do without a frame */
    pxl_decode_request requests[PXL_MAX_OUTPUTS];
    const char *copy_reasons[PXL_MAX_OUTPUTS];
    PxMove moves[PXL_MAX_OUTPUTS]; /* of lossless outputs, as are the mappings */
    pxl_mapping mappings[PXL_MAX_OUTPUTS];
} PxIntake;

void px_intake_init(PxIntake *intake, const PxSetup *setup, PxUpdates *updates,
                    PxOutputQueue *const *queues);
void px_intake_free(PxIntake *intake);

/* As px_plan_move for an output, but it also refuses a packet that no move could be made on. */
pxl_status px_intake_plan_move(const PxIntake *intake, const pxl_packet *packet, uint32_t output,
                               PxMove *move, pxl_mapping *mapping);

void px_intake_read(PxIntake *intake, PxFrame *frame);
/* Decides which outputs get a frame that has been read, and how it is decoded for each. */
void px_intake_route(PxIntake *intake, PxFrame *frame);
/* Routes later frames by the stages that are waiting. Every routed frame must have been written. */
void px_intake_update(PxIntake *intake);
