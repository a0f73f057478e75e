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

enum { PAGE = 65536, SPARE_BYTES = 100, MISSED_IN_BURST = 20 };

static int allocate(Fake *fake, struct v4l2_requestbuffers *request) {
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
    (void)munmap(memory, fake->open.buffer_bytes);
}

/* Fills the next buffer. Without one the frame is lost, as in a real driver. */
static void capture(Fake *fake, uint32_t bytes, uint32_t flags, time_t age_seconds) {
    const uint32_t sequence = fake->open.sequence++;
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

short fake_wait(Fake *fake) {
    if (fake->open.unplugged || !fake->open.streaming || fake->open.queued == 0)
        return POLLERR;
    if (fake->output) {
        fake->open.filled += fake->open.filled == 0 && next_letter(fake) != 'q';
        return fake->open.filled ? POLLOUT : 0;
    }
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

static void show(const Fake *fake, const struct v4l2_buffer *buffer) {
    uint8_t *memory = map(fake, buffer->index);
    FILE *file = fopen(fake_word(fake, "sink", "/dev/null"), "ab");
    if (!file || fwrite(memory, 1, buffer->bytesused, file) != buffer->bytesused || fclose(file))
        abort();
    (void)munmap(memory, fake->open.buffer_bytes);
}

static int enqueue(Fake *fake, const struct v4l2_buffer *buffer) {
    for (uint32_t i = 0; i < fake->open.queued; i++) {
        if (fake->open.queue[i].index == buffer->index)
            abort(); /* queued twice */
    }
    if (fake->output)
        show(fake, buffer);
    fake->open.queue[fake->open.queued++] = (FakeBuffer){buffer->index};
    return 0;
}

static int dequeue(Fake *fake, struct v4l2_buffer *buffer) {
    fake->open.dequeue_calls++;
    if (!fake->open.streaming)
        return EINVAL;
    const char letter = next_letter(fake);
    if (fake->open.filled == 0 && (letter == 'b' || letter == 'B'))
        play(fake);
    if (fake->open.filled == 0)
        return EAGAIN;
    const FakeBuffer done = fake->open.queue[0];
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

int fake_stream_ioctl(Fake *fake, uint32_t request, void *argument) {
    switch (request) {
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
        if (!fake->output)
            fake_log(fake, "streaming with %u buffers", fake->open.buffer_count);
        fake->open.streaming = !fake->mxc || fake->open.queued >= 2;
        return fake->open.streaming ? 0 : EINVAL;
    case VIDIOC_STREAMOFF:
        fake->open.streaming = false;
        fake->open.queued = fake->open.filled = 0;
        return 0;
    default:
        return ENOTTY;
    }
}
