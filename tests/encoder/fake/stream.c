/* Buffers, encoding and the drain. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "encoder.h"

enum { PAGE = 4096, CODED_START = 1 << 29, DATA_OFFSET = 32, INNER_BUFFERS = 4 };

/* Faults count through all of a process's streams. */
static uint32_t all_frames, all_imports, all_buffers;

static uint32_t room_left(const Encoder *encoder) {
    const uint32_t room = encoder_number(encoder, "room");
    return room ? room - all_buffers : MOST_BUFFERS;
}

static int request_buffers(Encoder *encoder, struct v4l2_requestbuffers *request) {
    Queue *queue = encoder_queue(encoder, request->type);
    if (!queue || (request->memory != V4L2_MEMORY_MMAP && request->memory != V4L2_MEMORY_DMABUF))
        return EINVAL;
    if (queue->streaming)
        return EBUSY;
    const uint32_t most = encoder_number(encoder, "memory");
    all_buffers -= queue->memory == V4L2_MEMORY_MMAP ? queue->count : 0;
    queue->count = MIN(request->count, most ? most : MOST_BUFFERS);
    queue->memory = request->memory;
    if (queue->memory == V4L2_MEMORY_MMAP) {
        queue->count = MIN(queue->count, room_left(encoder));
        all_buffers += queue->count;
    }
    request->count = queue->count;
    queue->start = queue == &encoder->coded ? CODED_START : 0;
    queue->slot_bytes = round_up(queue->format.sizeimage, PAGE) + PAGE;
    memset(queue->buffers, 0, sizeof queue->buffers);
    return ftruncate(encoder->fd, 2L * CODED_START) == 0 ? 0 : ENOMEM;
}

static size_t chroma_place(const Encoder *encoder) {
    const uint32_t luma = encoder->raw.format.bytesperline * encoder->raw.format.height;
    return encoder->is_planes ? round_up(luma, PAGE) : luma;
}

static int describe(const Encoder *encoder, const Queue *queue, uint32_t index,
                    struct v4l2_buffer *message) {
    const Buffer *buffer = &queue->buffers[index];
    const uint32_t offset = (uint32_t)(queue->start + index * queue->slot_bytes);
    const uint32_t size = queue->format.sizeimage, chroma = queue == &encoder->raw ? size / 3 : 0;
    message->index = index;
    message->flags = buffer->flags | V4L2_BUF_FLAG_TIMESTAMP_COPY;
    message->timestamp = buffer->timestamp;
    if (!encoder->is_planes) {
        message->m.offset = offset;
        message->length = size;
        message->bytesused = buffer->bytes;
        return 0;
    }
    if (message->length < (chroma ? 2 : 1))
        return EINVAL;
    message->m.planes[0] = (struct v4l2_plane){
        buffer->bytes, size - chroma, {offset}, !chroma && buffer->bytes ? DATA_OFFSET : 0};
    if (chroma)
        message->m.planes[1] =
            (struct v4l2_plane){0, chroma, {offset + (uint32_t)chroma_place(encoder)}};
    return 0;
}

static int put_buffer(Encoder *encoder, const struct v4l2_buffer *message) {
    Queue *queue = encoder_queue(encoder, message->type);
    if (!queue || message->index >= queue->count || message->memory != queue->memory ||
        queue->buffers[message->index].queued)
        return EINVAL;
    const uint32_t size = queue->format.sizeimage;
    if (queue == &encoder->raw && (message->field > V4L2_FIELD_NONE ||
                                   size != (encoder->is_planes ? message->m.planes[0].bytesused +
                                                                     message->m.planes[1].bytesused
                                                               : message->bytesused)))
        return EINVAL;
    const bool imports = queue->memory == V4L2_MEMORY_DMABUF;
    if (imports && lseek(message->m.fd, 0, SEEK_END) < (off_t)size)
        return EINVAL;
    if (imports && ++all_imports > encoder_number(encoder, "refuse") - 1)
        return EFAULT;
    queue->buffers[message->index] = (Buffer){.queued = true,
                                              .order = queue->puts++,
                                              .timestamp = message->timestamp,
                                              .imported = imports ? message->m.fd : -1};
    return 0;
}

static Buffer *oldest(Queue *queue, bool done) {
    Buffer *found = NULL;
    for (Buffer *at = queue->buffers; at < queue->buffers + queue->count; at++)
        if (at->queued && at->done == done && (!found || at->order < found->order))
            found = at;
    return found;
}

static uint32_t count_waiting(const Queue *queue) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < queue->count; i++)
        count += queue->buffers[i].queued && !queue->buffers[i].done;
    return count;
}

/* As in videobuf2, the end of the stream hides buffers that are done. */
static int take_buffer(Encoder *encoder, struct v4l2_buffer *message) {
    Queue *queue = encoder_queue(encoder, message->type);
    if (!queue || !queue->streaming)
        return EINVAL;
    if (queue == &encoder->coded && encoder->ended)
        return EPIPE;
    Buffer *buffer = oldest(queue, true);
    if (!buffer)
        return EAGAIN;
    buffer->queued = false;
    encoder->ended |= (buffer->flags & V4L2_BUF_FLAG_LAST) != 0;
    return describe(encoder, queue, (uint32_t)(buffer - queue->buffers), message);
}

static Picture picture_at(const Encoder *encoder, const uint8_t *memory) {
    const struct v4l2_pix_format *format = &encoder->raw.format;
    const uint32_t fourcc = format->pixelformat, stride = format->bytesperline;
    const bool pairs = fourcc == V4L2_PIX_FMT_NV12 || fourcc == V4L2_PIX_FMT_NV12M;
    Picture picture = {{memory},
                       stride,
                       pairs ? stride : stride / 2,
                       pairs ? 2 : 1,
                       fourcc != V4L2_PIX_FMT_YUV422P,
                       encoder->is_jpeg ? format->width : encoder->crop.width,
                       encoder->is_jpeg ? format->height : encoder->crop.height,
                       format->height};
    const uint8_t *first = memory + chroma_place(encoder);
    const size_t gap = pairs ? 1 : (size_t)stride / 2 * (format->height >> picture.chroma_shift_y);
    if (fourcc != V4L2_PIX_FMT_GREY) {
        picture.planes[fourcc == V4L2_PIX_FMT_YVU420 ? 2 : 1] = first;
        picture.planes[fourcc == V4L2_PIX_FMT_YVU420 ? 1 : 2] = first + gap;
    }
    return picture;
}

static void fill_coded(Encoder *encoder, Buffer *coded, const uint8_t *bytes, size_t count) {
    const Queue *queue = &encoder->coded;
    const size_t lead = encoder->is_planes ? DATA_OFFSET : 0;
    const size_t at = queue->start + (size_t)(coded - queue->buffers) * queue->slot_bytes + lead;
    const size_t room = queue->format.sizeimage;
    const size_t needs =
        (size_t)encoder_number(encoder, "needs") * encoder->crop.width * encoder->crop.height / 8;
    coded->done = true;
    if (MAX(lead + count, needs) > room ||
        (all_frames && all_frames == encoder_number(encoder, "fail")))
        coded->flags = V4L2_BUF_FLAG_ERROR;
    else if (pwrite(encoder->fd, bytes, count, (off_t)at) == (ssize_t)count)
        coded->bytes = (uint32_t)(lead + count);
}

static void encode(Encoder *encoder, Buffer *raw, Buffer *coded) {
    const Queue *queue = &encoder->raw;
    const bool imports = raw->imported >= 0;
    const size_t at = imports ? 0 : (size_t)(raw - queue->buffers) * queue->slot_bytes;
    uint8_t *memory = mmap(NULL, queue->slot_bytes, PROT_READ, MAP_SHARED,
                           imports ? raw->imported : encoder->fd, (off_t)at);
    uint8_t *bytes = malloc(3 * queue->slot_bytes), *end = bytes;
    if (memory == MAP_FAILED || !bytes)
        abort();
    encoder_sync(raw->imported, false);
    const Picture picture = picture_at(encoder, memory);
    const uint32_t gop = (uint32_t)encoder->gop, number = encoder->frames % gop;
    const bool only_headers = encoder->is_planes && coded->order == 0;
    if (only_headers || (number == 0 && !encoder->is_planes && !encoder->is_jpeg))
        end = write_h264_headers(end, &picture, only_headers, !encoder_number(encoder, "nocrop"));
    coded->timestamp = only_headers ? (struct timeval){0} : raw->timestamp;
    if (!only_headers) {
        end = encoder->is_jpeg ? write_jpeg(end, &picture)
                               : write_h264_frame(end, &picture, number, encoder->frames / gop % 2);
        encoder_log(encoder, "frame time=%lld waiting=%u imported=%d",
                    (long long)raw->timestamp.tv_sec * 1000000 + raw->timestamp.tv_usec,
                    count_waiting(queue), imports);
        coded->flags = number == 0 ? V4L2_BUF_FLAG_KEYFRAME : V4L2_BUF_FLAG_PFRAME;
        raw->done = true;
        encoder->frames++;
        all_frames++;
    }
    if (encoder->stopping && !encoder->is_planes && count_waiting(queue) == 0)
        coded->flags |= V4L2_BUF_FLAG_LAST;
    fill_coded(encoder, coded, bytes, (size_t)(end - bytes));
    free(bytes);
    encoder_sync(raw->imported, true);
    (void)munmap(memory, queue->slot_bytes);
}

/* False if there was nothing to do. */
static bool work(Encoder *encoder) {
    Buffer *raw = oldest(&encoder->raw, false), *coded = oldest(&encoder->coded, false);
    const bool keeps_back = encoder->is_planes && !encoder->stopping;
    encoder->gone = all_frames + 1 == encoder_number(encoder, "gone");
    if (!encoder->raw.streaming || !encoder->coded.streaming || !coded ||
        all_frames + 1 == encoder_number(encoder, "hang") || encoder->gone)
        return false;
    if (count_waiting(&encoder->raw) > keeps_back)
        encode(encoder, raw, coded);
    else if (encoder->is_planes && encoder->stopping)
        *coded = (Buffer){true, true, coded->order, .flags = V4L2_BUF_FLAG_LAST};
    return coded->done;
}

short encoder_wait(Encoder *encoder) {
    if (!oldest(&encoder->coded, true) && !oldest(&encoder->raw, true))
        (void)work(encoder);
    if (encoder->gone)
        return POLLERR;
    return (short)((oldest(&encoder->coded, true) || encoder->ended ? POLLIN : 0) |
                   (oldest(&encoder->raw, true) ? POLLOUT : 0));
}

/* CODA marks the last frame that waits. If none does, it ends the stream at once, and frames that
 * are done but not taken are lost. Here every frame that can be done is done just before. */
static int stop(Encoder *encoder, const struct v4l2_encoder_cmd *command) {
    if (command->cmd != V4L2_ENC_CMD_STOP)
        return EINVAL;
    while (!encoder->is_planes && work(encoder)) {
    }
    encoder_log(encoder, "stop");
    encoder->stopping = true;
    encoder->ended = !encoder->is_planes && count_waiting(&encoder->raw) == 0;
    return 0;
}

static bool agrees(uint32_t cropped, uint32_t coded) {
    return cropped == coded || round_up(cropped, 16) == coded;
}

static int start(Encoder *encoder, Queue *queue) {
    const struct v4l2_pix_format *raw = &encoder->raw.format, *coded = &encoder->coded.format;
    if (!encoder->is_planes &&
        (count_waiting(queue) == 0 || !agrees(encoder->crop.width, coded->width) ||
         !agrees(encoder->crop.height, coded->height)))
        return EINVAL;
    if (queue == &encoder->raw && room_left(encoder) < INNER_BUFFERS)
        return ENOMEM;
    all_buffers += queue == &encoder->raw ? INNER_BUFFERS : 0;
    queue->streaming = true;
    if (queue == &encoder->raw)
        encoder_log(encoder, "start format=%.4s size=%ux%u crop=%ux%u stride=%u colours=%u",
                    (const char *)&raw->pixelformat, raw->width, raw->height, encoder->crop.width,
                    encoder->crop.height, raw->bytesperline, raw->colorspace);
    return 0;
}

int encoder_stream_ioctl(Encoder *encoder, uint32_t request, void *argument) {
    struct v4l2_buffer *message = argument;
    Queue *queue = NULL;
    switch (request) {
    case (uint32_t)VIDIOC_REQBUFS:
        return request_buffers(encoder, argument);
    case (uint32_t)VIDIOC_QUERYBUF:
        queue = encoder_queue(encoder, message->type);
        return queue && message->index < queue->count
                   ? describe(encoder, queue, message->index, message)
                   : EINVAL;
    case (uint32_t)VIDIOC_QBUF:
        return put_buffer(encoder, message);
    case (uint32_t)VIDIOC_DQBUF:
        return take_buffer(encoder, message);
    case (uint32_t)VIDIOC_ENCODER_CMD:
        return stop(encoder, argument);
    case (uint32_t)VIDIOC_STREAMON:
    case (uint32_t)VIDIOC_STREAMOFF:
        queue = encoder_queue(encoder, *(const uint32_t *)argument);
        if (!queue)
            return EINVAL;
        all_buffers -= queue == &encoder->raw && queue->streaming ? INNER_BUFFERS : 0;
        queue->streaming = false;
        return request == (uint32_t)VIDIOC_STREAMON ? start(encoder, queue) : 0;
    default:
        return ENOTTY;
    }
}
