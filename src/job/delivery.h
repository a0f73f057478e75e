/* The end of a frame's way: writing it, counting it, or reporting its failure. One thread at a time
 * calls this, in frame order. */
#pragma once

#include "job/output_queue.h"

typedef struct PxDelivery {
    PxSetup *setup;
    PxOutputQueue *queues[PXL_MAX_OUTPUTS]; /* of the optional outputs */
    pxl_status status;                      /* of the first failure */
    PxReason reason;
    bool failed;      /* and not just for one input */
    bool disk_failed; /* a write did */
    bool reader_left; /* a pipe was closed, or stalled after a cancellation */

    pthread_mutex_t lock; /* any thread may read the rest under it */
    pxl_job_info info;
    int64_t first_ns; /* when the first good frame was captured */
    uint64_t latency_count;
    double latency_sum_ms;
} PxDelivery;

/* The delivery must be freed afterwards, whether or not this succeeds. */
pxl_status px_delivery_init(PxDelivery *delivery, PxSetup *setup);
void px_delivery_free(PxDelivery *delivery);

/* False if the job must stop. */
bool px_deliver(PxDelivery *delivery, const PxFrame *frame);
/* Ends the job for a failure that no frame carries. The thread's reason explains it. */
void px_delivery_fail(PxDelivery *delivery, pxl_status status);
/* Completes or abandons the outputs, and returns the result of the run. */
pxl_status px_delivery_finish(PxDelivery *delivery);

/* Safe from any thread. */
void px_delivery_get_info(PxDelivery *delivery, pxl_job_info *info);
