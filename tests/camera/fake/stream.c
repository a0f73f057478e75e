/* Buffers, and the frames that a script puts in them. */
#undef _TIME_BITS /* as a kernel before 5.6 */

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "fake.h"

enum { PAGE = 65536, SPARE_BYTES = 100, MISSED_IN_BURST = 20, LOOPBACK_BUFFERS = 2 };

static int allocate(Fake *fake, struct v4l2_requestbuffers *request) {
    fake->open.importing = request->memory == V4L2_MEMORY_DMABUF;
    if (fake->open.importing &&
        (fake->loopback || strcmp(fake_word(fake, "import", ""), "none") == 0))
        return EINVAL;
    if (fake->loopback && request->count > LOOPBACK_BUFFERS)
        request->count = LOOPBACK_BUFFERS;
    if (request->count > 0 && request->count < fake_number(fake, "least", 0, 0))
        request->count = fake_number(fake, "least", 0, 0);
    if (request->count > fake_number(fake, "memory", 0, FAKE_BUFFERS))
        return fake->mxc ? ENOBUFS : ENOMEM;
    fake->open.buffer_count = request->count;
    fake->open.queued = fake->open.filled = 0;
    fake->open.buffer_bytes =
        fake->open.image_bytes + fake_number(fake, "offset", 0, 0) + SPARE_BYTES;
    return 0;
}

static uint32_t place(const Fake *fake, uint32_t index) {
    return (fake->open.buffer_bytes + PAGE - 1) / PAGE * PAGE * index;
}

/* Not the heap, which tests watch. */
static uint8_t *map(const Fake *fake, uint32_t index) {
    void *memory = mmap(NULL, fake->open.buffer_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fake->fd,
                        place(fake, index));
    if (memory == MAP_FAILED)
        abort();
    return memory;
}

static void paint(const Fake *fake, const FakeBuffer *buffer) {
    const size_t size = fake->open.image_bytes;
    uint8_t *memory = map(fake, buffer->index);
    uint8_t *pixels = memory + fake_number(fake, "offset", 0, 0);
    FILE *file = fopen(fake_word(fake, "frame", ""), "rb");
    if (!file)
        memset(pixels, (uint8_t)buffer->sequence, size);
    else if (fread(pixels, 1, size, file) != size || fclose(file))
        abort();
    fake_sensor_paint(fake, pixels);
    (void)munmap(memory, fake->open.buffer_bytes);
}

/* Fills the next buffer. Without one the frame is lost, as in a real driver. */
static void capture(Fake *fake, uint32_t bytes, uint32_t flags, time_t age_seconds) {
    const uint32_t sequence = fake->open.sequence++;
    fake_sensor_begin_frame(fake);
    if (fake->loopback) { /* its writer goes round the ring, whoever has the buffers */
        paint(fake, &(FakeBuffer){sequence % LOOPBACK_BUFFERS, .sequence = sequence});
        return;
    }
    if (fake->open.filled == fake->open.queued)
        return;
    struct timespec now;
    (void)clock_gettime(fake->mxc ? CLOCK_REALTIME : CLOCK_MONOTONIC, &now);
    FakeBuffer *buffer = &fake->open.queue[fake->open.filled++];
    *buffer = (FakeBuffer){buffer->index, bytes,
                           flags | (fake->mxc ? 0 : V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC), sequence,
                           (int64_t)(now.tv_sec - age_seconds) * 1000000000 + now.tv_nsec};
    paint(fake, buffer);
}

static char next_letter(const Fake *fake) {
    const char *script = fake_word(fake, "script", "");
    return fake->played < strlen(script) ? script[fake->played] : 'g';
}

static void play(Fake *fake) {
    const uint32_t whole = fake->open.image_bytes;
    const char letter = next_letter(fake);
    fake->played += letter != 'E';
    switch (letter) {
    case 'e': /* the error flag; E is that for ever */
    case 'E':
        capture(fake, whole, V4L2_BUF_FLAG_ERROR, 0);
        break;
    case 's': /* short by a half */
    case '1': /* by one byte */
    case '0': /* empty */
        capture(fake, letter == 's' ? whole / 2 : (letter == '1') * (whole - 1), 0, 0);
        break;
    case 'l': /* longer than a frame */
        capture(fake, whole + SPARE_BYTES, 0, 0);
        break;
    case 'L': /* longer than the buffer */
        capture(fake, UINT32_MAX / 2, 0, 0);
        break;
    case 'd': /* dropped by the driver */
        fake->open.sequence++;
        break;
    case 'q': /* quiet until it is opened again */
        fake->open.silent = true;
        break;
    case 'u': /* unplugged; the next open fails */
        fake->open.unplugged = fake->replugged = true;
        break;
    case 'm': /* the HDMI signal changes to the next mode */
    case 'c': /* its cable is pulled out, or put back */
        fake->signal += letter == 'm';
        fake->cable_out ^= letter == 'c';
        fake->open.has_event = fake->open.subscribed;
        break;
    case 'b': /* two frames came while the program was busy */
        capture(fake, whole, 0, 0);
        capture(fake, whole, 0, 0);
        break;
    case 'B': /* so many came, long ago, that the buffers ran out */
        for (int i = 0; i < MISSED_IN_BURST; i++)
            capture(fake, whole, 0, 2);
        break;
    default:
        capture(fake, whole, 0, 0);
    }
}

static short wait_for_bridge(Fake *fake, short wanted) {
    if (fake->cable_out && next_letter(fake) == 'c')
        play(fake);
    while (fake->open.filled == 0 && fake_hdmi_is_locked(fake) && !fake->open.has_event)
        play(fake);
    return (short)((fake->open.filled ? POLLIN : 0) |
                   (fake->open.has_event ? wanted & POLLPRI : 0));
}

short fake_wait(Fake *fake, short wanted) {
    if (wanted == POLLPRI)
        return fake->open.has_event ? POLLPRI : 0;
    if (fake->loopback) {
        if (!fake->output && fake->open.ring_read == fake->open.sequence)
            play(fake);
        return fake->output ? POLLOUT : POLLIN;
    }
    if (fake->open.unplugged || !fake->open.streaming || fake->open.queued == 0)
        return POLLERR;
    if (fake->output) {
        fake->open.filled += fake->open.filled == 0 && next_letter(fake) != 'q';
        return fake->open.filled ? POLLOUT : 0;
    }
    if (fake->hdmi)
        return wait_for_bridge(fake, wanted);
    while (fake->open.filled == 0 && !fake->open.silent && !fake->open.unplugged)
        play(fake);
    if (fake->open.unplugged)
        return POLLERR | POLLHUP;
    return fake->open.filled || fake->mxc ? POLLIN : 0;
}

static int locate(const Fake *fake, struct v4l2_buffer *buffer) {
    if (ftruncate(fake->fd, place(fake, fake->open.buffer_count)) != 0)
        return errno;
    if (fake->multi_planar) {
        buffer->m.planes[0].length = fake->open.buffer_bytes;
        buffer->m.planes[0].m.mem_offset = place(fake, buffer->index);
    } else {
        buffer->length = fake->open.buffer_bytes;
        buffer->m.offset = place(fake, buffer->index);
    }
    return 0;
}

static void record(const Fake *fake, const uint8_t *memory, size_t bytes) {
    FILE *file = fopen(fake_word(fake, "sink", "/dev/null"), "ab");
    if (!file || fwrite(memory, 1, bytes, file) != bytes || fclose(file))
        abort();
}

static void show(const Fake *fake, const struct v4l2_buffer *buffer) {
    uint8_t *memory = map(fake, buffer->index);
    record(fake, memory, buffer->bytesused);
    (void)munmap(memory, fake->open.buffer_bytes);
    if (fake->loopback)
        fake_log(fake, "frame at %lld",
                 (long long)buffer->timestamp.tv_sec * 1000000 + buffer->timestamp.tv_usec);
}

/* An imported buffer is read as late as can be: when the device lets go of it. */
static void finish_import(const Fake *fake, const FakeBuffer *buffer) {
    if (!buffer->imported || !fake->open.streaming)
        return;
    const FakeDmabuf *dmabuf = fake_dmabuf(buffer->imported);
    if (!dmabuf || dmabuf->device[0] != buffer->watched)
        abort(); /* it was given back to the camera too soon */
    record(fake, dmabuf->device, buffer->bytes);
    fake_log(fake, "imported");
}

static int import(Fake *fake, const struct v4l2_buffer *buffer) {
    const FakeDmabuf *dmabuf = fake_dmabuf(buffer->m.fd);
    if (!dmabuf || buffer->length > dmabuf->bytes || buffer->length < fake->open.image_bytes ||
        buffer->bytesused > buffer->length)
        return EINVAL;
    /* A word counts as 0. */
    if (fake->open.imports++ >= fake_number(fake, "import", 0, UINT32_MAX))
        return EFAULT;
    fake->open.queue[fake->open.queued++] = (FakeBuffer){
        buffer->index, buffer->bytesused, .imported = buffer->m.fd, .watched = dmabuf->device[0]};
    return 0;
}

static int export(const Fake *fake, struct v4l2_exportbuffer *request) {
    if (fake->mxc || fake->mx6s || fake->loopback || !fake_number(fake, "export", 0, 1))
        return ENOTTY;
    request->fd =
        fake_dmabuf_export(fake->fd, place(fake, request->index), fake->open.buffer_bytes);
    fake_log(fake, "exported %u", request->index);
    return 0;
}

/* v4l2loopback gives a reader the writer's next place, and a writer its last, queued or not. */
static int turn_ring(Fake *fake, struct v4l2_buffer *buffer) {
    if (!fake->output && fake->open.ring_read == fake->open.sequence)
        return EAGAIN;
    buffer->sequence = fake->output ? fake->open.ring_read : fake->open.ring_read++;
    buffer->index = buffer->sequence % LOOPBACK_BUFFERS;
    buffer->bytesused = fake->open.image_bytes;
    return 0;
}

static int enqueue(Fake *fake, const struct v4l2_buffer *buffer) {
    if ((buffer->memory == V4L2_MEMORY_DMABUF) != fake->open.importing)
        return EINVAL;
    if (fake->loopback && fake->output) {
        show(fake, buffer);
        fake->open.ring_read = buffer->index;
    }
    if (fake->loopback)
        return 0;
    for (uint32_t i = 0; i < fake->open.queued; i++) {
        if (fake->open.queue[i].index == buffer->index)
            abort(); /* queued twice */
    }
    if (fake->open.importing)
        return import(fake, buffer);
    if (fake->output)
        show(fake, buffer);
    fake->open.queue[fake->open.queued++] = (FakeBuffer){buffer->index};
    return 0;
}

static int dequeue(Fake *fake, struct v4l2_buffer *buffer) {
    fake->open.dequeue_calls++;
    if (!fake->open.streaming)
        return EINVAL;
    if (fake->loopback)
        return turn_ring(fake, buffer);
    const char letter = next_letter(fake);
    if (fake->open.filled == 0 && (letter == 'b' || letter == 'B'))
        play(fake);
    while (fake_number(fake, "eager", 0, 0) && fake->open.filled < fake->open.queued)
        play(fake);
    if (fake->open.filled == 0)
        return EAGAIN;
    const FakeBuffer done = fake->open.queue[0];
    finish_import(fake, &done);
    fake->open.filled--;
    memmove(fake->open.queue, fake->open.queue + 1, --fake->open.queued * sizeof done);
    buffer->index = done.index;
    buffer->flags = done.flags;
    buffer->field = fake_number(fake, "field", 0, V4L2_FIELD_NONE);
    buffer->timestamp.tv_sec = (time_t)(done.timestamp_ns / 1000000000);
    buffer->timestamp.tv_usec = (int32_t)(done.timestamp_ns % 1000000000 / 1000);
    if (!fake->mxc)
        buffer->sequence = done.sequence;
    if (fake->multi_planar) {
        buffer->m.planes[0].data_offset = fake_number(fake, "offset", 0, 0);
        buffer->m.planes[0].bytesused = done.bytes + buffer->m.planes[0].data_offset;
    } else {
        buffer->bytesused = done.bytes;
    }
    return 0;
}

/* Whether the node's format is the one that the sensor sends. */
static bool suits_sensor(const Fake *fake) {
    const FakeMode *sent =
        &fake->open.modes[fake->mx6s ? fake->open.capture_mode : fake_number(fake, "linked", 0, 0)];
    return (!fake->mx6s && !fake_word(fake, "linked", NULL)) ||
           (sent->fourcc == fake->open.current.fourcc && sent->width == fake->open.current.width);
}

static int stream_ioctl(Fake *fake, uint32_t request, void *argument) {
    switch (request) {
    case VIDIOC_EXPBUF:
        return export(fake, argument);
    case VIDIOC_REQBUFS:
        return allocate(fake, argument);
    case VIDIOC_QUERYBUF:
        return locate(fake, argument);
    case VIDIOC_QBUF:
        return enqueue(fake, argument);
    case VIDIOC_DQBUF:
        return dequeue(fake, argument);
    case VIDIOC_STREAMON:
        if (fake_number(fake, "unlinked", 0, 0))
            return EPIPE;
        if (!suits_sensor(fake))
            return EINVAL;
        if (!fake->output)
            fake_log(fake, "streaming with %u buffers", fake->open.buffer_count);
        fake->open.streaming = !fake->mxc || fake->open.queued >= 2;
        return fake->open.streaming ? 0 : EINVAL;
    case VIDIOC_STREAMOFF:
        for (uint32_t i = 0; i < fake->open.queued; i++)
            finish_import(fake, &fake->open.queue[i]);
        fake->open.streaming = false;
        fake->open.queued = fake->open.filled = 0;
        return 0;
    default:
        return ENOTTY;
    }
}

/* With a 64-bit time, a 32-bit ARM kernel's buffer has its timestamp at byte 24, and 80 bytes. */
int fake_stream_ioctl(Fake *fake, uint32_t request, void *argument) {
    enum {
        HEAD = 20,
        TIME = 24,
        TAIL = 40,
        WIDE_BYTES = 80,
        SIZE_BITS = _IOC_SIZEMASK << _IOC_SIZESHIFT
    };
    const uint32_t narrow = (request & ~(uint32_t)SIZE_BITS) | (VIDIOC_QBUF & SIZE_BITS);
    struct v4l2_buffer buffer;
    if (sizeof buffer.timestamp == 16 || fake_number(fake, "time", 0, 32) != 64 ||
        (narrow != VIDIOC_QUERYBUF && narrow != VIDIOC_QBUF && narrow != VIDIOC_DQBUF))
        return stream_ioctl(fake, request, argument);
    if (_IOC_SIZE(request) != WIDE_BYTES)
        return ENOTTY;
    uint8_t *wide = argument;
    int64_t time[2];
    const size_t tail_bytes = sizeof buffer - offsetof(struct v4l2_buffer, timecode);
    memcpy(&buffer, wide, HEAD);
    memcpy(time, wide + TIME, sizeof time);
    memcpy((uint8_t *)&buffer + sizeof buffer - tail_bytes, wide + TAIL, tail_bytes);
    buffer.timestamp = (struct timeval){(time_t)time[0], (suseconds_t)time[1]};
    const int error = stream_ioctl(fake, narrow, &buffer);
    memcpy(wide, &buffer, HEAD);
    memcpy(wide + TIME, (int64_t[]){buffer.timestamp.tv_sec, buffer.timestamp.tv_usec},
           sizeof time);
    memcpy(wide + TAIL, (uint8_t *)&buffer + sizeof buffer - tail_bytes, tail_bytes);
    return error;
}
