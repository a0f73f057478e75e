/* Frames in the memory that a pipeline's device reaches fastest. */
#include <stdlib.h>
#include <string.h>

#include "pipeline/pipeline.h"

/* The first frame's `owner`: one of the two. */
typedef struct Block {
    PxClHostMemory *for_device;
    void *ordinary;
} Block;

pxl_status pxl_fast_frames_alloc(const pxl_pipeline *pipeline, const pxl_desc *desc,
                                 pxl_frame *frames, uint32_t count) {
    PX_REQUIRE(pipeline && (count == 0 || frames));
    size_t frame_bytes = 0, bytes = 0;
    PX_TRY(pxl_frame_wrap(NULL, desc, NULL, 0, 0, &frame_bytes));
    if (count == 0)
        return PXL_OK;
    Block *block = px_checked_size(count, frame_bytes, &bytes) ? calloc(1, sizeof *block) : NULL;
    if (!block)
        return px_out_of_memory();
    PxClDevice *device = px_engine_device(pipeline->engine);
    uint8_t *data = NULL;
    /* A device has little of such memory; ordinary memory is only slower. */
    if (!device || px_cl_host_alloc(device, bytes, &block->for_device, &data) != PXL_OK) {
        if (posix_memalign(&block->ordinary, PX_CACHE_LINE, bytes) != 0) {
            free(block);
            return px_out_of_memory();
        }
        data = block->ordinary;
    }
    for (uint32_t i = 0; i < count; i++)
        (void)pxl_frame_wrap(&frames[i], desc, data + i * frame_bytes, 0, 0, NULL);
    frames[0].owner = block;
    return PXL_OK;
}

void pxl_fast_frames_free(pxl_frame *frames, uint32_t count) {
    if (!frames)
        return;
    for (uint32_t i = 0; i < count; i++) {
        Block *block = frames[i].owner;
        if (block) {
            px_cl_host_free(block->for_device);
            free(block->ordinary);
            free(block);
        }
        memset(&frames[i], 0, sizeof frames[i]);
    }
}
