/* Decoded frames through the job's pipelines. One thread at a time calls this, in frame order. */
#pragma once

#include "job/lag.h"
#include "job/pipelines.h"
#include "job/trigger.h"

typedef struct PxProcessor {
    PxPipelines *pipelines;
    PxLag lag;
    PxTrigger trigger;
    pxl_frame *inputs; /* room for those of one batch */
} PxProcessor;

/* The processor must be freed afterwards, whether or not this succeeds. */
pxl_status px_processor_init(PxProcessor *processor, PxPipelines *pipelines);
void px_processor_free(PxProcessor *processor);

/* Runs the good ones of `count` frames, in as few batches as their sizes allow, and plans anew
 * where it must. With `timing`, each phase is waited for and its time is added there. */
void px_process(PxProcessor *processor, PxFrame *frames, uint32_t count, pxl_timing *timing);

/* Whether the frame needs no new plan, and a device could work on it alongside another frame. */
bool px_can_overlap(const PxProcessor *processor, const PxFrame *frame);
/* px_process for one such frame, in two halves. The next may be submitted before this one is
 * collected. */
void px_process_submit(PxProcessor *processor, PxFrame *frame);
void px_process_collect(PxProcessor *processor, PxFrame *frame);

/* Whether the CPU and a device take turns in some part. */
bool px_has_turns(const PxProcessor *processor);
/* Whether the frame needs no new plan, and no device has failed since the last settling. */
bool px_can_take_turns(const PxProcessor *processor, const PxFrame *frame);
/* px_process for one such frame, in two halves. The second runs the parts that take turns. Several
 * threads may be in it at once, beside one that is in a first half. */
void px_process_in_order(PxProcessor *processor, PxFrame *frame);
void px_process_in_turns(const PxProcessor *processor, PxFrame *frame);
/* When no frame is in either half: gives up the devices that failed there, with a note. */
pxl_status px_process_settle(PxProcessor *processor);
