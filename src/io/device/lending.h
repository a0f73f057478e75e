/* Who has each of a camera's buffers: the driver, the caller, or sinks that have borrowed it. Other
 * threads give buffers back, so each of these calls takes a lock. */
#pragma once

#include <pthread.h>

#include "io/device/queue.h"

/* Set `lock` and `most_held`, and zero the rest. */
typedef struct PxLender {
    pthread_mutex_t lock;
    uint32_t most_held;  /* by the caller */
    uint32_t borrowable; /* by sinks, beside those */
    PxQueue queue;
    PxDeviceBuffer *detached; /* lent before a disconnection, or as copies */
} PxLender;

/* Gets buffers for everyone, in place of any that it has. None may be on loan. */
pxl_status px_lender_open(PxLender *lender, const PxDeviceNode *node, const PxLayout *layout);
/* Lets go of the driver. Buffers that are on loan stay valid until they are given back. */
void px_lender_disconnect(PxLender *lender);
/* Ends every loan. */
void px_lender_free(PxLender *lender);

/* Queues every buffer that is not on loan, and starts the stream if need be. */
pxl_status px_lender_feed(PxLender *lender);
/* How many buffers the driver has. */
uint32_t px_lender_depth(PxLender *lender);
/* As px_queue_take, and the buffer is on loan. */
int px_lender_take(PxLender *lender, PxDeviceBuffer **buffer, PxPayload *payload);
void px_lender_give_back(PxLender *lender, PxDeviceBuffer *buffer);
/* As a reader's `share`. */
pxl_status px_lender_share(PxLender *lender, pxl_frame *frame, void **kept);
