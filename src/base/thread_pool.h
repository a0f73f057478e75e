/* Worker threads that share the items of one job with the caller. */
#pragma once

#include "pixlane.h"

typedef struct PxThreadPool PxThreadPool;
typedef void PxWork(void *context, uint32_t item);

/* `threads` counts the caller. Workers block all signals, which belong to the application. */
pxl_status px_pool_create(uint32_t threads, PxThreadPool **created);
void px_pool_destroy(PxThreadPool *pool);

/* Runs each item once and returns when all are done. Allocates nothing. */
void px_pool_run(PxThreadPool *pool, PxWork *work, void *context, uint32_t items);
