/* Stand-in mem2mem encoders behind open, ioctl, poll and close: a library to preload before the
 * cameras' one, which gets every other call.
 *
 * ENCODER_video9 describes /dev/video9 in words of the form key=value:
 *
 *   driver   coda (default), coda-jpeg and coda-decoder follow Linux 6.12's CODA960 driver.
 *            planes is an H.264 encoder that differs wherever the stateful interface lets it: see
 *            `is_planes`. denied cannot be opened.
 *   nocrop   1 if, as on older kernels, it cannot crop
 *   hang     the frame at which it falls silent, from 1
 *   fail     the frame that it marks as failed
 *   gone     the frame at which it is unbound
 *   needs    the bits a pixel that a JPEG needs room for
 *   memory   the most buffers that a queue can have
 *   room     the buffers that all streams can have; one that runs needs four more, as CODA does
 *   refuse   the import that fails with EFAULT, from 1, and all after it
 *   log      a file for a line on each step
 *
 * A frame is encoded only while the program waits, and no wait takes time. H.264 is lossless I_PCM.
 * JPEG has the mean of each block. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/time.h>

#include <linux/videodev2.h>

enum { MOST_BUFFERS = 32 };

typedef struct Buffer {
    bool queued, done;
    uint32_t order, bytes, flags;
    struct timeval timestamp;
    int imported;
} Buffer;

typedef struct Queue {
    struct v4l2_pix_format format; /* with two planes, `sizeimage` is of both */
    uint32_t memory, count, puts;
    size_t start, slot_bytes; /* of its buffers in the memory file */
    bool streaming;
    Buffer buffers[MOST_BUFFERS];
} Queue;

typedef struct Encoder {
    int fd; /* a memory file that holds the buffers; 0 while closed */
    char words[512];
    bool is_jpeg, is_decoder;
    /* Multi-planar, with NV12 in two buffers; wide alignment; a data offset; High profile with a
     * VUI; headers once, in a buffer of their own; it keeps a frame back until the next one comes;
     * and its last buffer is empty. */
    bool is_planes;
    Queue raw, coded;
    struct v4l2_rect crop;
    int32_t gop;
    uint32_t frames; /* of this stream */
    bool stopping, ended, gone;
} Encoder;

/* 4:2:0, 4:2:2 or gray. */
typedef struct Picture {
    const uint8_t *planes[3]; /* the chroma is NULL for gray */
    uint32_t stride, chroma_stride, chroma_step, chroma_shift_y;
    uint32_t width, height; /* what the stream says */
    uint32_t rows;          /* that may be read */
} Picture;

static inline uint32_t round_up(uint32_t value, uint32_t step) {
    return (value + step - 1) / step * step;
}

uint32_t encoder_number(const Encoder *encoder, const char *key);
void encoder_log(const Encoder *encoder, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Round the reading of an import, since the cameras' DMA-BUFs hold junk at other times. */
void encoder_sync(int dmabuf, bool ends);

/* Each gives 0, an error number, or ENOTTY for a request that is not its own. */
int encoder_setup_ioctl(Encoder *encoder, uint32_t request, void *argument);
int encoder_stream_ioctl(Encoder *encoder, uint32_t request, void *argument);
/* NULL for a type that it lacks. */
Queue *encoder_queue(Encoder *encoder, uint32_t type);
/* The program waits. Gives poll's events. */
short encoder_wait(Encoder *encoder);

/* These give the end of what they wrote. */
uint8_t *write_h264_headers(uint8_t *to, const Picture *picture, bool high, bool crops);
/* `number` counts from the latest key frame. */
uint8_t *write_h264_frame(uint8_t *to, const Picture *picture, uint32_t number, uint32_t key_id);
uint8_t *write_jpeg(uint8_t *to, const Picture *picture);
