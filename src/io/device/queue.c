/* A buffer's timestamp is part of the requests' numbers, and kernels before 5.6 know only the
 * 32-bit form, so that is tried first. Newer toolchains default to the other. No time_t leaves this
 * file. */
#undef _TIME_BITS

#include "io/device/queue.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/maths.h"

#if defined(__arm__) && defined(__GLIBC__)
_Static_assert(sizeof(struct v4l2_buffer) == 68, "the form that old kernels know");
#endif

typedef struct Message {
    struct v4l2_buffer buffer;
    struct v4l2_plane planes[VIDEO_MAX_PLANES];
} Message;

/* A buffer with a 64-bit timestamp. */
typedef struct WideBuffer {
    uint8_t head[offsetof(struct v4l2_buffer, timestamp)];
    int64_t seconds, microseconds;
    uint8_t tail[sizeof(struct v4l2_buffer) - offsetof(struct v4l2_buffer, timecode)];
} WideBuffer;

/* px_ioctl for a request about a buffer. A 32-bit kernel that was built without COMPAT_32BIT_TIME
 * knows only the wide form. mxc_v4l2 gives EINVAL for a request that it does not know. */
static int ask(const PxDeviceNode *node, unsigned long request, struct v4l2_buffer *buffer) {
    const int error = px_ioctl(node->fd, request, buffer);
    if (sizeof *buffer == sizeof(WideBuffer) || error != (node->nxp ? EINVAL : ENOTTY))
        return error;
    uint8_t *tail = (uint8_t *)buffer + offsetof(struct v4l2_buffer, timecode);
    WideBuffer wide = {.seconds = buffer->timestamp.tv_sec,
                       .microseconds = buffer->timestamp.tv_usec};
    memcpy(wide.head, buffer, sizeof wide.head);
    memcpy(wide.tail, tail, sizeof wide.tail);
    const int wide_error = px_ioctl(node->fd, _IOWR('V', _IOC_NR(request), WideBuffer), &wide);
    memcpy(buffer, wide.head, sizeof wide.head);
    memcpy(tail, wide.tail, sizeof wide.tail);
    buffer->timestamp = (struct timeval){(time_t)wide.seconds, (suseconds_t)wide.microseconds};
    return wide_error;
}

static uint32_t memory_of(const PxQueue *queue) {
    return queue->importing ? V4L2_MEMORY_DMABUF : V4L2_MEMORY_MMAP;
}

static void address(const PxQueue *queue, uint32_t index, Message *message) {
    memset(message, 0, sizeof *message);
    message->buffer.type = queue->node->type;
    message->buffer.memory = memory_of(queue);
    message->buffer.index = index;
    if (queue->node->multi_planar) {
        message->buffer.m.planes = message->planes;
        message->buffer.length = queue->planes;
    }
}

static int request_buffers(const PxQueue *queue, uint32_t *count) {
    const PxDeviceNode *node = queue->node;
    struct v4l2_requestbuffers request = {
        .count = *count, .type = node->type, .memory = memory_of(queue)};
    const int error = px_ioctl(node->fd, VIDIOC_REQBUFS, &request);
    if (!error)
        *count = PX_MIN(request.count, (uint32_t)PX_MAX_BUFFERS);
    return error;
}

static pxl_status map_buffer(const PxQueue *queue, PxDeviceBuffer *buffer) {
    const PxDeviceNode *node = queue->node;
    Message message;
    address(queue, buffer->index, &message);
    const int error = ask(node, VIDIOC_QUERYBUF, &message.buffer);
    if (error)
        return px_device_fail(error, "find a buffer");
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

static PxDeviceBuffer *new_buffer(void) {
    PxDeviceBuffer *buffer = calloc(1, sizeof *buffer);
    if (buffer)
        buffer->exported = -1;
    return buffer;
}

static pxl_status add_buffers(PxQueue *queue, uint32_t wanted) {
    uint32_t count = PX_MIN(wanted, (uint32_t)PX_MAX_BUFFERS);
    int error = request_buffers(queue, &count);
    while ((error == ENOMEM || error == ENOBUFS) && --count >= 2)
        error = request_buffers(queue, &count);
    if (count < 2)
        return px_fail(PXL_ERROR_IO, "the driver has no memory for two buffers; ask for a smaller "
                                     "size, or boot with a larger cma=");
    if (error)
        return px_device_fail(error, "get buffers");

    while (queue->count < count) {
        PxDeviceBuffer *buffer = new_buffer();
        if (!buffer)
            return px_out_of_memory();
        buffer->index = queue->count;
        queue->buffers[queue->count++] = buffer;
    }
    return PXL_OK;
}

pxl_status px_queue_open(PxQueue *queue, const PxDeviceNode *node, const PxLayout *layout,
                         uint32_t wanted) {
    *queue = (PxQueue){.node = node, .planes = layout->memory_planes};
    PX_TRY(add_buffers(queue, wanted));
    for (uint32_t i = 0; i < queue->count; i++) {
        PX_TRY(map_buffer(queue, queue->buffers[i]));
        PX_TRY(check_room(layout, queue->buffers[i]));
    }
    return PXL_OK;
}

pxl_status px_queue_open_importing(PxQueue *queue, const PxDeviceNode *node, uint32_t wanted) {
    *queue = (PxQueue){.node = node, .planes = 1, .importing = true};
    return add_buffers(queue, wanted);
}

pxl_status px_queue_try_import(const PxDeviceNode *node, const PxLayout *layout,
                               const pxl_frame *frame) {
    PX_TRY(px_layout_check_import(layout, frame));
    PxQueue queue;
    pxl_status status = px_queue_open_importing(&queue, node, 2);
    if (status != PXL_OK || queue.count == 0) {
        status = px_fail(PXL_ERROR_IO, "the driver does not import buffers");
    } else {
        queue.buffers[0]->borrowed.dmabuf = frame->dmabuf;
        const int error =
            px_queue_put(&queue, queue.buffers[0], &(PxPayload){.end = {layout->bytes[0]}});
        if (error)
            status = px_fail(PXL_ERROR_IO, "the driver refuses the camera's buffer: %s",
                             error == EFAULT ? "it is not contiguous" : strerror(error));
    }
    px_queue_close(&queue);
    return status;
}

pxl_status px_queue_start(PxQueue *queue) {
    uint32_t type = queue->node->type;
    const int error = px_ioctl(queue->node->fd, VIDIOC_STREAMON, &type);
    /* Such a node gives either number if its format is not the sensor's. */
    if (error)
        return px_device_fail(error == EINVAL && queue->node->in_media_graph ? EPIPE : error,
                              "start the stream");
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
        (void)request_buffers(queue, &none);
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
    const pxl_dmabuf *dmabuf = &buffer->borrowed.dmabuf;
    if (queue->importing && queue->node->multi_planar) {
        message.planes[0].m.fd = dmabuf->fd;
        message.planes[0].length = (uint32_t)dmabuf->bytes;
    } else if (queue->importing) {
        message.buffer.m.fd = dmabuf->fd;
        message.buffer.length = (uint32_t)dmabuf->bytes;
    }
    const int error = ask(queue->node, VIDIOC_QBUF, &message.buffer);
    buffer->queued = error == 0;
    if (error)
        px_give_back(&buffer->borrowed);
    return error;
}

int px_queue_take(PxQueue *queue, PxDeviceBuffer **buffer, PxPayload *payload) {
    Message message;
    address(queue, 0, &message);
    const struct v4l2_buffer *taken = &message.buffer;
    const int error = ask(queue->node, VIDIOC_DQBUF, &message.buffer);
    if (error)
        return error;
    if (taken->index >= queue->count || !queue->buffers[taken->index]->queued)
        return EPROTO;
    *buffer = queue->buffers[taken->index];
    (*buffer)->queued = false;
    px_give_back(&(*buffer)->borrowed);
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

int px_queue_export(const PxQueue *queue, PxDeviceBuffer *buffer) {
    if (buffer->exported >= 0)
        return 0;
    struct v4l2_exportbuffer request = {
        .type = queue->node->type, .index = buffer->index, .flags = O_RDWR | O_CLOEXEC};
    int error = px_ioctl(queue->node->fd, VIDIOC_EXPBUF, &request);
    if (error == EINVAL) { /* before Linux 3.14 it takes no access mode */
        request.flags = O_CLOEXEC;
        error = px_ioctl(queue->node->fd, VIDIOC_EXPBUF, &request);
    }
    if (!error)
        buffer->exported = request.fd;
    return error;
}

uint32_t px_queue_depth(const PxQueue *queue) {
    uint32_t depth = 0;
    for (uint32_t i = 0; i < queue->count; i++)
        depth += queue->buffers[i]->queued;
    return depth;
}

static void *copy_plane(const PxDeviceBuffer *buffer, uint32_t plane) {
    const size_t length = buffer->length[plane];
    void *copy = mmap(NULL, length, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return copy == MAP_FAILED ? NULL : memcpy(copy, buffer->memory[plane], length);
}

PxDeviceBuffer *px_device_buffer_copy(const PxDeviceBuffer *buffer) {
    PxDeviceBuffer *copy = new_buffer();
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
    if (!buffer)
        return;
    px_give_back(&buffer->borrowed);
    if (buffer->exported >= 0)
        (void)close(buffer->exported);
    for (uint32_t plane = 0; plane < PX_MEMORY_PLANES && buffer->memory[plane]; plane++)
        (void)munmap(buffer->memory[plane], buffer->length[plane]);
    free(buffer);
}
