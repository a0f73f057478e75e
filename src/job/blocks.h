/* Memory for the frames that pipelines make. A block is counted by reference and reused, so a
 * stream allocates nothing once it is warm. Any thread may retain and release. */
#pragma once

#include <pthread.h>

#include "graph/geometry.h"
#include "io/writer.h"

typedef struct PxBlockPool {
    pthread_mutex_t lock;
    struct PxBlock *idle;
    uint64_t generation;
} PxBlockPool;

/* The frames of one batch, one after the other, so that a GPU can move them in one transfer. */
typedef struct PxBlock {
    PxBlockPool *pool;
    struct PxBlock *next; /* while it is idle */
    _Atomic uint32_t references;
    uint64_t generation;
    bool for_device;
    bool borrows;       /* it has no memory of its own */
    PxDeviceLoan *loan; /* of the memory of its one frame, while it is in use */
    /* A copy of the pipeline's, which may change or go while the frames are still in use. */
    const PxGeometry *geometry;
    PxArena geometry_memory;
    uint32_t count;
    pxl_frame frames[];
} PxBlock;

/* At least `count` frames for the pipeline's output, with one reference. A single frame is in a
 * buffer of the device of `lender`, which may be NULL, if that can spare one. */
pxl_status px_block_take(PxBlockPool *pool, const pxl_pipeline *pipeline, uint32_t count,
                         pxl_sink *lender, PxBlock **block);
/* These two accept NULL. */
PxBlock *px_block_retain(PxBlock *block);
void px_block_release(PxBlock *block);

static inline const PxGeometry *px_block_geometry(const PxBlock *block) {
    return block ? block->geometry : NULL;
}

/* Frees the idle blocks now, and the others when they are released: new plans may need others. */
void px_block_pool_flush(PxBlockPool *pool);
