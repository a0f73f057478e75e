/* board_unfwht DEVICE: decodes FWHT from standard input with vicodec's decoder, and writes its I420
 * buffers, padding and all, to standard output. */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/time.h>

#include <linux/videodev2.h>

enum { HEADER_WORDS = 11, WIDTH_WORD = 3, HEIGHT_WORD = 4, SIZE_WORD = 10 };

/* One buffer is all that a queue has. */
typedef struct Queue {
    struct v4l2_buffer buffer;
    uint8_t *memory;
} Queue;

static int device;

#define ASK(request, argument)                     \
    do {                                           \
        if (ioctl(device, request, argument) != 0) \
            err(1, #request);                      \
    } while (0)

static Queue make_queue(uint32_t type, uint32_t fourcc, const uint32_t *header) {
    struct v4l2_format format = {
        type, {.pix = {ntohl(header[WIDTH_WORD]), ntohl(header[HEIGHT_WORD]), fourcc}}};
    struct v4l2_requestbuffers request = {1, type, V4L2_MEMORY_MMAP};
    Queue queue = {{.type = type, .memory = V4L2_MEMORY_MMAP}};
    ASK(VIDIOC_S_FMT, &format);
    ASK(VIDIOC_REQBUFS, &request);
    ASK(VIDIOC_QUERYBUF, &queue.buffer);
    queue.memory = mmap(NULL, queue.buffer.length, PROT_READ | PROT_WRITE, MAP_SHARED, device,
                        queue.buffer.m.offset);
    if (queue.memory == MAP_FAILED)
        err(1, "mmap");
    ASK(VIDIOC_STREAMON, &type);
    return queue;
}

int main(int count, char **arguments) {
    device = count == 2 ? open(arguments[1], O_RDWR) : -1;
    Queue coded = {0}, raw = {0};
    for (uint32_t header[HEADER_WORDS]; fread(header, sizeof header, 1, stdin) == 1;) {
        if (!coded.memory)
            coded = make_queue(V4L2_BUF_TYPE_VIDEO_OUTPUT, V4L2_PIX_FMT_FWHT, header);
        const uint32_t bytes = ntohl(header[SIZE_WORD]);
        if (bytes > coded.buffer.length - sizeof header ||
            fread(mempcpy(coded.memory, header, sizeof header), bytes, 1, stdin) != 1)
            errx(1, "a frame is cut short");
        coded.buffer.bytesused = sizeof header + bytes;
        ASK(VIDIOC_QBUF, &coded.buffer);
        if (!raw.memory)
            raw = make_queue(V4L2_BUF_TYPE_VIDEO_CAPTURE, V4L2_PIX_FMT_YUV420, header);
        ASK(VIDIOC_QBUF, &raw.buffer);
        ASK(VIDIOC_DQBUF, &raw.buffer);
        ASK(VIDIOC_DQBUF, &coded.buffer);
        if (raw.buffer.flags & V4L2_BUF_FLAG_ERROR ||
            fwrite(raw.memory, raw.buffer.bytesused, 1, stdout) != 1)
            errx(1, "a frame is damaged");
    }
    return 0;
}
