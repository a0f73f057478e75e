/* A node's buffers: its own, which are mapped, or a camera's, which it imports. */
#pragma once

#include "io/device/layout.h"
#include "io/write/borrow.h"

enum { PX_MAX_BUFFERS = 32 };

typedef struct PxDeviceBuffer {
    uint32_t index;
    bool queued;         /* the driver has it */
    bool detached;       /* the memory is no longer the driver's; see px_device_buffer_detach */
    uint32_t holders;    /* of a camera's buffer: the caller, and the sinks that have borrowed it */
    int exported;        /* its DMA-BUF, or -1 */
    PxBorrowed borrowed; /* what an importing queue has in this place */
    uint8_t *memory[PX_MEMORY_PLANES];
    size_t length[PX_MEMORY_PLANES];
    struct PxDeviceBuffer *next;
} PxDeviceBuffer;

/* A zeroed queue is empty. */
typedef struct PxQueue {
    const PxDeviceNode *node;
    uint32_t count, planes;
    bool streaming, importing;
    PxDeviceBuffer *buffers[PX_MAX_BUFFERS];
} PxQueue;

/* What travels with a buffer. Sizes count from the start of its memory. */
typedef struct PxPayload {
    uint32_t start[PX_MEMORY_PLANES], end[PX_MEMORY_PLANES];
    uint32_t flags, field, sequence;
    int64_t timestamp_ns;
} PxPayload;

/* Maps `wanted` buffers, or as many as the driver can spare but at least two. Close the queue
 * after a failure too. */
pxl_status px_queue_open(PxQueue *queue, const PxDeviceNode *node, const PxLayout *layout,
                         uint32_t wanted);
/* Whether an output node that is set to `layout`, and has no buffers, takes the frame's DMA-BUF as
 * it lies. It is queued and taken back without starting the stream. */
pxl_status px_queue_try_import(const PxDeviceNode *node, const PxLayout *layout,
                               const pxl_frame *frame);
/* As px_queue_open, but the buffers are places without memory. Fill one's `borrowed` and put it:
 * the queue gives that back when the put fails, when the buffer is taken, and when it closes. */
pxl_status px_queue_open_importing(PxQueue *queue, const PxDeviceNode *node, uint32_t wanted);
pxl_status px_queue_start(PxQueue *queue);
/* Stops the stream and frees the buffers, apart from those whose entry was set to NULL. */
void px_queue_close(PxQueue *queue);

/* Both give 0 or the error number. `payload` is for outputs; taking gives EAGAIN if none is ready.
 */
int px_queue_put(PxQueue *queue, PxDeviceBuffer *buffer, const PxPayload *payload);
int px_queue_take(PxQueue *queue, PxDeviceBuffer **buffer, PxPayload *payload);
/* Makes the buffer's DMA-BUF, unless it has one. 0 or the error number. */
int px_queue_export(const PxQueue *queue, PxDeviceBuffer *buffer);
/* How many buffers the driver has. */
uint32_t px_queue_depth(const PxQueue *queue);

/* Swaps the driver's memory for a private copy at the same address, unnoticed by whoever reads
 * it. A mapping would keep the device busy, and make a replugged camera take another name. */
void px_device_buffer_detach(PxDeviceBuffer *buffer);
/* A detached buffer with the same bytes, or NULL if memory ran out. */
PxDeviceBuffer *px_device_buffer_copy(const PxDeviceBuffer *buffer);
void px_device_buffer_free(PxDeviceBuffer *buffer);
