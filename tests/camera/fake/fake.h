/* Stand-in drivers behind open, ioctl, poll and close: a library to preload or link.
 *
 * It answers for every /dev/video* and /dev/fb*, so no test reaches a real device. The variable
 * FAKE_video0 describes /dev/video0 in words of the form key=value, and is read at each open:
 *
 *   driver    uvc (default), mxc, imx-media, isi, metadata, output, denied or busy
 *   modes     FOURCC:WxH@FPS with commas, FOURCC! if big-endian; default YUYV:64x48@30
 *   stride    bytesperline; default two bytes a pixel
 *   frame     a file with each buffer's bytes; without one, all equal the frame's number
 *   offset    data_offset of the multi-planar API
 *   colour    colorspace/ycbcr_enc/quantization
 *   field     a v4l2_field
 *   memory    the most buffers that it can allocate
 *   sequence  the first frame's number
 *   script    one letter for each frame, after which all are good; see play()
 *   replug    the modes once it has been unplugged
 *   unlinked  1 if its media links are not set
 *   absent    how many opens fail at first
 *   log       a file for a line on each setting, and for the count of dequeue calls
 *   sink      a file for the frames that an output gets
 *
 * A frame arrives whenever the program waits for one, so nothing depends on real time.
 * FAKE_fb0 takes memory (a file), size, stride, bits, gray, pan, and red, green, blue and alpha as
 * offset/length. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/time.h>

#include <linux/videodev2.h>

enum { FAKE_BUFFERS = 32, FAKE_MODES = 16, FAKE_VALUE_BYTES = 512 };

typedef struct FakeMode {
    uint32_t fourcc, width, height, fps;
} FakeMode;

typedef struct FakeBuffer {
    uint32_t index, bytes, flags, sequence;
    int64_t timestamp_ns;
} FakeBuffer;

typedef struct Fake {
    char name[16];
    char words[2048];
    int fd; /* a memory file that holds the buffers; 0 while closed */
    bool mxc, imx_media, multi_planar, output;
    /* These outlast a close. */
    uint32_t played, refused_opens;
    bool replugged;
    struct {
        FakeMode modes[FAKE_MODES], current;
        uint32_t mode_count, input, capture_mode, stride, image_bytes;
        int32_t controls[8];
        uint32_t buffer_count, buffer_bytes, sequence, dequeue_calls;
        /* The driver's buffers in order, of which the first `filled` are done. */
        FakeBuffer queue[FAKE_BUFFERS];
        uint32_t queued, filled;
        bool streaming, silent, unplugged;
    } open;
} Fake;

/* A word's value, in a buffer that the next call reuses. */
const char *fake_word(const Fake *fake, const char *key, const char *fallback);
/* Part `index` of a value made of numbers with any one character between them. */
uint32_t fake_number(const Fake *fake, const char *key, uint32_t index, uint32_t fallback);
void fake_log(const Fake *fake, const char *format, ...) __attribute__((format(printf, 2, 3)));

void fake_reset(Fake *fake);
/* Each gives 0, an error number, or ENOTTY for a request that is not its own. */
int fake_setup_ioctl(Fake *fake, uint32_t request, void *argument);
int fake_control_ioctl(Fake *fake, uint32_t request, void *argument);
int fake_stream_ioctl(Fake *fake, uint32_t request, void *argument);
/* The program waits. Gives poll's events. */
short fake_wait(Fake *fake);
