#include "job/blocks.h"

#include <stdlib.h>

#include "image/desc.h"
#include "pipeline/pipeline.h"

static void free_block(PxBlock *block) {
    if (!block->borrows)
        pxl_fast_frames_free(block->frames, block->count);
    px_arena_free(&block->geometry_memory);
    free(block);
}

static PxBlock *take_idle(PxBlockPool *pool, const pxl_desc *desc, bool for_device, bool borrows,
                          uint32_t count) {
    pthread_mutex_lock(&pool->lock);
    PxBlock **link = &pool->idle;
    while (*link &&
           ((*link)->count < count || (*link)->for_device != for_device ||
            (*link)->borrows != borrows || !px_desc_same_shape(&(*link)->frames[0].desc, desc)))
        link = &(*link)->next;
    PxBlock *block = *link;
    if (block)
        *link = block->next;
    pthread_mutex_unlock(&pool->lock);
    return block;
}

pxl_status px_block_take(PxBlockPool *pool, const pxl_pipeline *pipeline, uint32_t count,
                         pxl_sink *lender, PxBlock **block) {
    const pxl_desc *desc = pxl_pipeline_output(pipeline);
    const bool for_device = px_engine_device(pipeline->engine) != NULL;
    pxl_frame lent = {*desc};
    /* A device is tuned for memory of its own choice. */
    PxDeviceLoan *loan = lender && count == 1 && !for_device ? px_sink_lend(lender, &lent) : NULL;
    PxBlock *taken = take_idle(pool, desc, for_device, loan != NULL, count);
    if (!taken) {
        taken = calloc(1, sizeof *taken + count * sizeof *taken->frames);
        if (!taken) {
            px_repay(loan);
            return px_out_of_memory();
        }
        const pxl_status status =
            loan ? PXL_OK : pxl_fast_frames_alloc(pipeline, desc, taken->frames, count);
        if (status != PXL_OK) {
            free(taken);
            return status;
        }
        taken->pool = pool;
        taken->generation = pool->generation;
        taken->for_device = for_device;
        taken->borrows = loan != NULL;
        taken->count = count;
    }
    taken->loan = loan;
    if (loan)
        taken->frames[0] = lent;
    taken->references = 1;
    const PxGraph *graph = px_engine_graph(pipeline->engine);
    taken->geometry = graph->geometry;
    const pxl_status status =
        px_geometry_keep(graph->files, &taken->geometry_memory, &taken->geometry);
    if (status == PXL_OK)
        *block = taken;
    else
        px_block_release(taken);
    return status;
}

PxBlock *px_block_retain(PxBlock *block) {
    if (block)
        block->references++;
    return block;
}

void px_block_release(PxBlock *block) {
    if (!block || --block->references > 0)
        return;
    px_repay(block->loan);
    px_arena_reset(&block->geometry_memory);
    PxBlockPool *pool = block->pool;
    pthread_mutex_lock(&pool->lock);
    const bool current = block->generation == pool->generation;
    if (current) {
        block->next = pool->idle;
        pool->idle = block;
    }
    pthread_mutex_unlock(&pool->lock);
    if (!current)
        free_block(block);
}

void px_block_pool_flush(PxBlockPool *pool) {
    pthread_mutex_lock(&pool->lock);
    PxBlock *idle = pool->idle;
    pool->idle = NULL;
    pool->generation++;
    pthread_mutex_unlock(&pool->lock);
    while (idle) {
        PxBlock *next = idle->next;
        free_block(idle);
        idle = next;
    }
}
