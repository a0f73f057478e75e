/* Stand-in drivers behind open, ioctl, poll and close: a library to preload or link.
 *
 * It answers for every /dev/video* and /dev/fb*, so no test reaches a real device. The variable
 * FAKE_video0 describes /dev/video0 in words of the form key=value, and is read at each open:
 *
 *   driver    uvc (default), mxc, mx6s, imx-media, isi, hdmi, loopback, loopback-output, output,
 *             metadata, denied or busy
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
 *   eager     1 to fill each buffer as soon as it is queued, so that frames wait
 *   sensor    a sensor whose frames follow its controls; sensor.c has its words
 *   unlinked  1 if its media links are not set
 *   linked    the index of the mode that a media-controller node is set up for
 *   compose   1 if imx-media pads its width, as it does since Linux 5.1
 *   cable     0 if an HDMI input has no signal at first
 *   time      64 for a kernel without the calls that take a 32-bit time
 *   node      its name in sysfs, with + for a space
 *   export    0 if it cannot export its buffers
 *   import    of an output: none, contiguous (which no buffer is), or how many it takes
 *   least     the fewest buffers that it works with
 *   absent    how many opens fail at first
 *   log       a file for a line on each setting, and for the count of dequeue calls
 *   sink      a file for the frames that an output gets
 *
 * A frame arrives whenever the program waits for one, so nothing depends on real time.
 * FAKE_fb0 takes memory (a file), size, stride, bits, gray, nonstd, pan, and red, green, blue and
 * alpha as offset/length. Any DMA heap allocates the DMA-BUFs of dmabuf.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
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
    int imported;    /* a DMA-BUF, or 0 */
    uint8_t watched; /* its first byte, which must not change while the device has it */
} FakeBuffer;

typedef struct FakeDmabuf {
    int fd;
    size_t bytes;
    uint8_t *device, *cache; /* what devices see, and what the processor sees */
    uint32_t accesses;       /* that have begun and not ended */
    uint32_t calls;
} FakeDmabuf;

typedef struct Fake {
    char name[16];
    char words[2048];
    int fd; /* a memory file that holds the buffers; 0 while closed */
    bool mxc, mx6s, imx_media, hdmi, loopback, multi_planar, output;
    /* These outlast a close. */
    uint32_t played, refused_opens;
    bool replugged, cable_out;
    uint32_t signal, timings; /* the HDMI mode's index; the one that is set, plus one */
    struct {
        FakeMode modes[FAKE_MODES], current;
        uint32_t mode_count, input, capture_mode, stride, image_bytes;
        int32_t controls[8];
        uint32_t buffer_count, buffer_bytes, sequence, dequeue_calls;
        /* The driver's buffers in order, of which the first `filled` are done. */
        FakeBuffer queue[FAKE_BUFFERS];
        uint32_t queued, filled;
        uint32_t imports, ring_read;
        bool streaming, silent, unplugged, importing, subscribed, has_event, format_set;
    } open;
} Fake;

/* A word's value, in a buffer that the next call reuses. */
const char *fake_word(const Fake *fake, const char *key, const char *fallback);
/* Part `index` of a value made of numbers with any one character between them. */
uint32_t fake_number(const Fake *fake, const char *key, uint32_t index, uint32_t fallback);
void fake_log(const Fake *fake, const char *format, ...) __attribute__((format(printf, 2, 3)));

void fake_reset(Fake *fake);
void fake_use_mode(Fake *fake, FakeMode mode, uint32_t least_stride);
bool fake_hdmi_is_locked(const Fake *fake);
/* Each gives 0, an error number, or ENOTTY for a request that is not its own. */
int fake_setup_ioctl(Fake *fake, uint32_t request, void *argument);
int fake_control_ioctl(Fake *fake, uint32_t request, void *argument);
int fake_hdmi_ioctl(Fake *fake, uint32_t request, void *argument);
int fake_dmabuf_ioctl(FakeDmabuf *dmabuf, uint32_t request, void *argument);
int fake_heap_ioctl(uint32_t request, void *argument);
int fake_stream_ioctl(Fake *fake, uint32_t request, void *argument);
/* These do nothing for a device without the word `sensor`. */
void fake_sensor_reset(const Fake *fake);
int fake_sensor_ioctl(const Fake *fake, uint32_t request, void *argument);
void fake_sensor_begin_frame(const Fake *fake);
void fake_sensor_paint(const Fake *fake, uint8_t *pixels);
/* The program waits. Gives poll's events. */
short fake_wait(Fake *fake, short wanted);

/* Both give a descriptor: of zeroed memory, or of a part of a memory file. */
int fake_dmabuf_create(size_t bytes);
int fake_dmabuf_export(int memory, uint32_t offset, size_t bytes);
/* NULL for any other descriptor. */
FakeDmabuf *fake_dmabuf(int fd);
uint32_t fake_dmabuf_count(void);
void fake_dmabuf_close(FakeDmabuf *dmabuf);
