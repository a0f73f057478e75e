/* The queue and thread of an optional output, which keep it from holding up the job.
 *
 * Frames wait by reference. When the queue is full the oldest is dropped, so a slow output skips to
 * the newest and a stalled one takes no more memory. After a failure the output rests for a moment,
 * and is then opened again. */
#pragma once

#include "job/frame.h"

typedef struct PxOutputQueue PxOutputQueue;

/* The thread starts with the first frame. */
pxl_status px_output_queue_create(const PxSetup *setup, uint32_t output, PxOutputQueue **created);
/* It must have been drained, or have had no frame. NULL is accepted. */
void px_output_queue_destroy(PxOutputQueue *queue);

/* One thread at a time calls these three, and none waits for the output. */
void px_output_queue_put(PxOutputQueue *queue, const PxFrame *frame);
/* Says that the output's event is over, in place of a frame that it does not get. */
void px_output_queue_end_event(PxOutputQueue *queue);
/* Counts a frame that the output's stages failed on. */
void px_output_queue_miss(PxOutputQueue *queue, pxl_status status, const char *reason);

/* Whether the output is stalled or resting, so that making a frame for it would be wasted. If so,
 * that frame is counted as dropped. Safe from any thread. */
bool px_output_queue_skips(PxOutputQueue *queue);
/* Whether it will never take a frame again. Safe from any thread. */
bool px_output_queue_is_gone(PxOutputQueue *queue);

/* Says that no more frames will come. A stalled reader gets 3 seconds from now. */
void px_output_queue_end(PxOutputQueue *queue);
/* After that, waits until the frames are written or dropped. */
void px_output_queue_drain(PxOutputQueue *queue);

/* Sets `frames`, and adds to `dropped`. Safe from any thread. */
void px_output_queue_get_counts(PxOutputQueue *queue, pxl_output_info *info);
