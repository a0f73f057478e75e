#include "io/device/lending.h"

/* A driver fills one buffer and has the next ready; a third covers the time to requeue. */
enum { DRIVER_BUFFERS = 3 };

static uint32_t buffers_wanted(const PxLender *lender) {
    return lender->most_held + lender->borrowable + DRIVER_BUFFERS;
}

pxl_status px_lender_open(PxLender *lender, const PxDeviceNode *node, const PxLayout *layout) {
    pthread_mutex_lock(&lender->lock);
    px_queue_close(&lender->queue);
    const pxl_status status = px_queue_open(&lender->queue, node, layout, buffers_wanted(lender));
    pthread_mutex_unlock(&lender->lock);
    return status;
}

void px_lender_disconnect(PxLender *lender) {
    pthread_mutex_lock(&lender->lock);
    PxQueue *queue = &lender->queue;
    for (uint32_t i = 0; i < queue->count; i++) {
        PxDeviceBuffer *buffer = queue->buffers[i];
        if (buffer->holders == 0)
            continue;
        px_device_buffer_detach(buffer);
        buffer->next = lender->detached;
        lender->detached = buffer;
        queue->buffers[i] = NULL;
    }
    px_queue_close(queue);
    pthread_mutex_unlock(&lender->lock);
}

void px_lender_free(PxLender *lender) {
    while (lender->detached)
        px_lender_give_back(lender, lender->detached);
    px_queue_close(&lender->queue);
    pthread_mutex_destroy(&lender->lock);
}

pxl_status px_lender_feed(PxLender *lender) {
    PxQueue *queue = &lender->queue;
    int error = 0;
    pthread_mutex_lock(&lender->lock);
    for (uint32_t i = 0; i < queue->count && !error; i++) {
        if (!queue->buffers[i]->queued && queue->buffers[i]->holders == 0)
            error = px_queue_put(queue, queue->buffers[i], NULL);
    }
    pthread_mutex_unlock(&lender->lock);
    if (error)
        return px_device_fail(error, "queue a buffer");
    return queue->streaming ? PXL_OK : px_queue_start(queue);
}

uint32_t px_lender_depth(PxLender *lender) {
    pthread_mutex_lock(&lender->lock);
    const uint32_t depth = px_queue_depth(&lender->queue);
    pthread_mutex_unlock(&lender->lock);
    return depth;
}

/* Two kinds of buffer are lent as copies. One is the last of a driver that granted no more than the
 * caller may hold: with none left it would seem silent. The other is any of v4l2loopback's, whose
 * writer overwrites it whoever has it. */
static PxDeviceBuffer *lend(PxLender *lender, PxDeviceBuffer *buffer) {
    PxQueue *queue = &lender->queue;
    const bool last = queue->count <= lender->most_held && px_queue_depth(queue) == 0;
    PxDeviceBuffer *copy = last || queue->node->loopback ? px_device_buffer_copy(buffer) : NULL;
    if (!copy) {
        buffer->holders = 1;
        return buffer;
    }
    (void)px_queue_put(queue, buffer, NULL); /* the next read meets any failure */
    copy->holders = 1;
    copy->next = lender->detached;
    lender->detached = copy;
    return copy;
}

int px_lender_take(PxLender *lender, PxDeviceBuffer **buffer, PxPayload *payload) {
    pthread_mutex_lock(&lender->lock);
    const int error = px_queue_take(&lender->queue, buffer, payload);
    if (!error)
        *buffer = lend(lender, *buffer);
    pthread_mutex_unlock(&lender->lock);
    return error;
}

void px_lender_give_back(PxLender *lender, PxDeviceBuffer *buffer) {
    pthread_mutex_lock(&lender->lock);
    const bool unused = --buffer->holders == 0;
    if (unused && buffer->detached) {
        PxDeviceBuffer **link = &lender->detached;
        while (*link != buffer)
            link = &(*link)->next;
        *link = buffer->next;
        px_device_buffer_free(buffer);
    } else if (unused) {
        (void)px_queue_put(&lender->queue, buffer, NULL); /* the next read meets any failure */
    }
    pthread_mutex_unlock(&lender->lock);
}

static bool holds(const PxDeviceBuffer *buffer, const pxl_frame *frame) {
    return buffer->holders > 0 &&
           (uintptr_t)frame->data[0] - (uintptr_t)buffer->memory[0] < buffer->length[0];
}

static pxl_status share(PxLender *lender, pxl_frame *frame, void **kept) {
    const PxQueue *queue = &lender->queue;
    PxDeviceBuffer *buffer = lender->detached;
    while (buffer && !holds(buffer, frame))
        buffer = buffer->next;
    for (uint32_t i = 0; i < queue->count && !buffer; i++)
        buffer = holds(queue->buffers[i], frame) ? queue->buffers[i] : NULL;
    if (!buffer)
        return px_fail(PXL_ERROR_USAGE, "the frame is not in a buffer that the camera has lent");
    if (buffer->memory[1])
        return px_fail(PXL_ERROR_UNAVAILABLE, "the camera has a buffer for each plane");
    const bool loopback = queue->node && queue->node->loopback;
    if (buffer->detached && buffer->exported < 0 && !loopback)
        return px_fail(PXL_ERROR_IO,
                       "the frame is a copy, since the camera has gone or is short of buffers");
    if (loopback || px_queue_export(queue, buffer))
        return px_fail(PXL_ERROR_UNAVAILABLE, "the camera's driver does not export its buffers");
    /* The driver gets by with two. */
    if (kept && !buffer->detached && queue->count + 1 < buffers_wanted(lender))
        return px_fail(PXL_ERROR_UNAVAILABLE, "the camera has only %u buffers", queue->count);
    frame->dmabuf = (pxl_dmabuf){
        .memory = buffer->memory[0], .bytes = buffer->length[0], .fd = buffer->exported};
    if (kept) {
        buffer->holders++;
        *kept = buffer;
    }
    return PXL_OK;
}

pxl_status px_lender_share(PxLender *lender, pxl_frame *frame, void **kept) {
    pthread_mutex_lock(&lender->lock);
    const pxl_status status = share(lender, frame, kept);
    pthread_mutex_unlock(&lender->lock);
    return status;
}
