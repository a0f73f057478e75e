/* Frames in the memory that a pipeline's device reaches fastest. */
#include <stdlib.h>
#include <string.h>

#include "pipeline/pipeline.h"

/* The first frame's `owner`: one of the two. */
typedef struct Block {
    PxClHostMemory *for_device;
    void *ordinary;
    double timeout_s; /* of the driver; 0 if the frames were not made for a device */
} Block;

typedef struct Order {
    PxClDevice *device;
    size_t bytes;
    Block *block;
    uint8_t *data;
} Order;

static pxl_status take_device_memory(void *context) {
    Order *order = context;
    return px_cl_host_alloc(order->device, order->bytes, &order->block->for_device, &order->data);
}

static pxl_status free_device_memory(void *memory) {
    px_cl_host_free(memory);
    return PXL_OK;
}

/* A driver that has hung may yet write to the frames, so they stay. */
static void free_block(Block *block) {
    if (block->for_device && px_guard_once((PxGuardOptions){block->timeout_s}, free_device_memory,
                                           block->for_device) == PXL_ERROR_MEMORY)
        px_cl_host_free(block->for_device);
    if ((block->for_device || block->timeout_s > 0) && pxl_opencl_has_hung()) {
        px_cl_keep_for_ever(block);
        return;
    }
    free(block->ordinary);
    free(block);
}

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
    Order order = {px_engine_device(pipeline->engine), bytes, block};
    block->timeout_s = order.device ? pipeline->timeout_s : 0;
    /* A device has little of such memory; ordinary memory is only slower. */
    if (!order.device ||
        px_guard_once((PxGuardOptions){block->timeout_s}, take_device_memory, &order) != PXL_OK) {
        if (posix_memalign(&block->ordinary, PX_CACHE_LINE, bytes) != 0) {
            free(block);
            return px_out_of_memory();
        }
        order.data = block->ordinary;
    }
    for (uint32_t i = 0; i < count; i++)
        (void)pxl_frame_wrap(&frames[i], desc, order.data + i * frame_bytes, 0, 0, NULL);
    frames[0].owner = block;
    return PXL_OK;
}

void pxl_fast_frames_free(pxl_frame *frames, uint32_t count) {
    if (!frames)
        return;
    for (uint32_t i = 0; i < count; i++) {
        if (frames[i].owner)
            free_block(frames[i].owner);
        memset(&frames[i], 0, sizeof frames[i]);
    }
}
