/* A buffer's timestamp is part of the requests' numbers, and kernels before 5.6 know only the
 * 32-bit form. Newer toolchains default to the other. No time_t leaves this file. */
#undef _TIME_BITS

#include "io/device/queue.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/maths.h"

#if defined(__arm__) && defined(__GLIBC__)
_Static_assert(sizeof(struct v4l2_buffer) == 68, "the form that old kernels know");
#endif

typedef struct Message {
    struct v4l2_buffer buffer;
    struct v4l2_plane planes[VIDEO_MAX_PLANES];
} Message;

static void address(const PxQueue *queue, uint32_t index, Message *message) {
    memset(message, 0, sizeof *message);
    message->buffer.type = queue->node->type;
    message->buffer.memory = V4L2_MEMORY_MMAP;
    message->buffer.index = index;
    if (queue->node->multi_planar) {
        message->buffer.m.planes = message->planes;
        message->buffer.length = queue->planes;
    }
}

static int request_buffers(const PxDeviceNode *node, uint32_t *count) {
    struct v4l2_requestbuffers request = {
        .count = *count, .type = node->type, .memory = V4L2_MEMORY_MMAP};
    const int error = px_ioctl(node->fd, VIDIOC_REQBUFS, &request);
    if (!error)
        *count = PX_MIN(request.count, (uint32_t)PX_MAX_BUFFERS);
    return error;
}

static pxl_status map_buffer(const PxQueue *queue, PxDeviceBuffer *buffer) {
    const PxDeviceNode *node = queue->node;
    Message message;
    address(queue, buffer->index, &message);
    PX_TRY(px_device_node_ask(node, VIDIOC_QUERYBUF, &message.buffer, "find a buffer"));
    for (uint32_t plane = 0; plane < queue->planes; plane++) {
        const struct v4l2_plane *part = &message.planes[plane];
        const size_t length = node->multi_planar ? part->length : message.buffer.length;
        const uint32_t offset = node->multi_planar ? part->m.mem_offset : message.buffer.m.offset;
        void *memory = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, node->fd, offset);
        if (memory == MAP_FAILED)
            return px_device_fail(errno, "map a buffer");
        buffer->memory[plane] = memory;
        buffer->length[plane] = length;
    }
    return PXL_OK;
}

static pxl_status check_room(const PxLayout *layout, const PxDeviceBuffer *buffer) {
    pxl_frame frame;
    size_t needed[PX_MEMORY_PLANES] = {0};
    if (!layout->jpeg)
        PX_TRY(px_layout_wrap(layout, buffer->memory, &frame, needed));
    for (uint32_t plane = 0; plane < PX_MEMORY_PLANES; plane++) {
        if (needed[plane] > buffer->length[plane])
            return px_fail(PXL_ERROR_IO, "the driver's buffer has %zu bytes for a frame of %zu",
                           buffer->length[plane], needed[plane]);
    }
    return PXL_OK;
}

pxl_status px_queue_open(PxQueue *queue, const PxDeviceNode *node, const PxLayout *layout,
                         uint32_t wanted) {
    *queue = (PxQueue){.node = node, .planes = layout->memory_planes};
    uint32_t count = PX_MIN(wanted, (uint32_t)PX_MAX_BUFFERS);
    int error = request_buffers(node, &count);
    while ((error == ENOMEM || error == ENOBUFS) && --count >= 2)
        error = request_buffers(node, &count);
    if (count < 2)
        return px_fail(PXL_ERROR_IO, "the driver has no memory for two buffers; ask for a smaller "
                                     "size, or boot with a larger cma=");
    if (error)
        return px_device_fail(error, "get buffers");

    while (queue->count < count) {
        PxDeviceBuffer *buffer = calloc(1, sizeof *buffer);
        if (!buffer)
            return px_out_of_memory();
        buffer->index = queue->count;
        queue->buffers[queue->count++] = buffer;
        PX_TRY(map_buffer(queue, buffer));
        PX_TRY(check_room(layout, buffer));
    }
    return PXL_OK;
}

pxl_status px_queue_start(PxQueue *queue) {
    uint32_t type = queue->node->type;
    PX_TRY(px_device_node_ask(queue->node, VIDIOC_STREAMON, &type, "start the stream"));
    queue->streaming = true;
    return PXL_OK;
}

void px_queue_close(PxQueue *queue) {
    if (!queue->node)
        return;
    uint32_t type = queue->node->type;
    if (queue->streaming)
        (void)px_ioctl(queue->node->fd, VIDIOC_STREAMOFF, &type);
    for (uint32_t i = 0; i < queue->count; i++)
        px_device_buffer_free(queue->buffers[i]);
    uint32_t none = 0;
    if (queue->count > 0)
        (void)request_buffers(queue->node, &none);
    *queue = (PxQueue){0};
}

int px_queue_put(PxQueue *queue, PxDeviceBuffer *buffer, const PxPayload *payload) {
    Message message;
    address(queue, buffer->index, &message);
    if (payload) {
        message.buffer.field = V4L2_FIELD_NONE;
        message.buffer.bytesused = payload->end[0];
        message.buffer.timestamp.tv_sec = (time_t)(payload->timestamp_ns / 1000000000);
        message.buffer.timestamp.tv_usec = (int32_t)(payload->timestamp_ns % 1000000000 / 1000);
        for (uint32_t plane = 0; plane < queue->planes; plane++) {
            message.planes[plane].bytesused = payload->end[plane];
            message.planes[plane].length = (uint32_t)buffer->length[plane];
        }
    }
    const int error = px_ioctl(queue->node->fd, VIDIOC_QBUF, &message.buffer);
    buffer->queued = error == 0;
    return error;
}

int px_queue_take(PxQueue *queue, PxDeviceBuffer **buffer, PxPayload *payload) {
    Message message;
    address(queue, 0, &message);
    const struct v4l2_buffer *taken = &message.buffer;
    const int error = px_ioctl(queue->node->fd, VIDIOC_DQBUF, &message.buffer);
    if (error)
        return error;
    if (taken->index >= queue->count || !queue->buffers[taken->index]->queued)
        return EPROTO;
    *buffer = queue->buffers[taken->index];
    (*buffer)->queued = false;
    *payload = (PxPayload){.flags = taken->flags,
                           .field = taken->field,
                           .sequence = taken->sequence,
                           .timestamp_ns = (int64_t)taken->timestamp.tv_sec * 1000000000 +
                                           (int64_t)taken->timestamp.tv_usec * 1000};
    for (uint32_t plane = 0; plane < queue->planes; plane++) {
        const struct v4l2_plane *part = &message.planes[plane];
        const uint32_t used = queue->node->multi_planar ? part->bytesused : taken->bytesused;
        payload->end[plane] = (uint32_t)PX_MIN(used, (*buffer)->length[plane]);
        payload->start[plane] = PX_MIN(part->data_offset, payload->end[plane]);
    }
    return 0;
}

uint32_t px_queue_depth(const PxQueue *queue) {
    uint32_t depth = 0;
    for (uint32_t i = 0; i < queue->count; i++)
        depth += queue->buffers[i]->queued;
    return depth;
}

static void *copy_plane(const PxDeviceBuffer *buffer, uint32_t plane) {
    const size_t length = buffer->length[plane];
    void *copy = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return copy == MAP_FAILED ? NULL : memcpy(copy, buffer->memory[plane], length);
}

PxDeviceBuffer *px_device_buffer_copy(const PxDeviceBuffer *buffer) {
    PxDeviceBuffer *copy = calloc(1, sizeof *copy);
    for (uint32_t plane = 0; copy && plane < PX_MEMORY_PLANES && buffer->memory[plane]; plane++) {
        copy->detached = true;
        copy->length[plane] = buffer->length[plane];
        copy->memory[plane] = copy_plane(buffer, plane);
        if (!copy->memory[plane]) {
            px_device_buffer_free(copy);
            return NULL;
        }
    }
    return copy;
}

void px_device_buffer_detach(PxDeviceBuffer *buffer) {
    buffer->detached = true;
    for (uint32_t plane = 0; plane < PX_MEMORY_PLANES && buffer->memory[plane]; plane++) {
        const size_t length = buffer->length[plane];
        void *copy = copy_plane(buffer, plane);
        if (!copy)
            continue; /* the mapping stays valid, and the device busy until it is freed */
        if (mremap(copy, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, buffer->memory[plane]) ==
            MAP_FAILED)
            (void)munmap(copy, length);
    }
}

void px_device_buffer_free(PxDeviceBuffer *buffer) {
    for (uint32_t plane = 0; buffer && plane < PX_MEMORY_PLANES && buffer->memory[plane]; plane++)
        (void)munmap(buffer->memory[plane], buffer->length[plane]);
    free(buffer);
}
