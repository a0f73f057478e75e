/* The system calls that are replaced. Whatever is not a fake device passes through. */
#undef _FORTIFY_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <linux/fb.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fake.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
#define EXPORT __attribute__((visibility("default")))

#if defined(__GLIBC__)
typedef unsigned long Request;
#else
typedef int Request;
#endif

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Fake fakes[8];
static int heap; /* its descriptor, or 0 */
enum { FAKES = sizeof fakes / sizeof fakes[0] };

const char *fake_word(const Fake *fake, const char *key, const char *fallback) {
    static char value[FAKE_VALUE_BYTES];
    char pattern[32];
    const int length = snprintf(pattern, sizeof pattern, " %s=", key);
    const char *found = strstr(fake->words, pattern);
    if (!found)
        return fallback;
    (void)snprintf(value, sizeof value, "%.*s", (int)strcspn(found + length, " "), found + length);
    return value;
}

uint32_t fake_number(const Fake *fake, const char *key, uint32_t index, uint32_t fallback) {
    const char *text = fake_word(fake, key, "");
    for (; *text != '\0'; index--) {
        char *end = NULL;
        const uint32_t number = (uint32_t)strtoul(text, &end, 10);
        if (index == 0)
            return number;
        text = end + (*end != '\0');
    }
    return fallback;
}

void fake_log(const Fake *fake, const char *format, ...) {
    FILE *file = fopen(fake_word(fake, "log", "/dev/null"), "a");
    va_list arguments;
    va_start(arguments, format);
    if (!file || vfprintf(file, format, arguments) < 0 || fputc('\n', file) < 0 || fclose(file))
        abort();
    va_end(arguments);
}

static Fake *by_descriptor(int fd) {
    for (size_t i = 0; i < FAKES && fd > 0; i++) {
        if (fakes[i].fd == fd)
            return &fakes[i];
    }
    return NULL;
}

static int finish(int error) {
    pthread_mutex_unlock(&lock);
    errno = error;
    return error ? -1 : 0;
}

static int open_fake(const char *name, int *fd) {
    char variable[32];
    (void)snprintf(variable, sizeof variable, "FAKE_%s", name);
    const char *words = getenv(variable);
    if (!words)
        return ENOENT;
    Fake *fake = fakes;
    while (fake->name[0] != '\0' && strcmp(fake->name, name) != 0)
        fake++;
    if (fake->fd > 0)
        return EBUSY;
    if (strcmp(fake->words + 1, words) != 0)
        memset(fake, 0, sizeof *fake);
    (void)snprintf(fake->name, sizeof fake->name, "%s", name);
    (void)snprintf(fake->words, sizeof fake->words, " %s", words);
    if (fake->refused_opens < fake_number(fake, "absent", 0, 0) + fake->replugged) {
        fake->refused_opens++;
        return ENOENT;
    }
    if (strcmp(fake_word(fake, "driver", ""), "denied") == 0)
        return EACCES;
    if (name[0] == 'f')
        fake->fd = openat(AT_FDCWD, fake_word(fake, "memory", ""), O_RDWR);
    else
        fake->fd = (int)syscall(SYS_memfd_create, "fake-video", 0);
    fake_reset(fake);
    fake_sensor_reset(fake);
    *fd = fake->fd;
    return 0;
}

/* /sys/class/video4linux/videoN/name */
static int open_name(const char *node) {
    char variable[32];
    (void)snprintf(variable, sizeof variable, "FAKE_%.*s", (int)strcspn(node, "/"), node);
    const char *words = getenv(variable);
    const char *name = words ? strstr(words, "node=") : NULL;
    errno = ENOENT;
    if (!name)
        return -1;
    const int fd = (int)syscall(SYS_memfd_create, "fake-name", 0);
    for (name += strlen("node="); *name != '\0' && *name != ' '; name++)
        (void)dprintf(fd, "%c", *name == '+' ? ' ' : *name);
    (void)dprintf(fd, "\n");
    (void)lseek(fd, 0, SEEK_SET);
    return fd;
}

EXPORT int open(const char *path, int flags, ...) {
    static const char nodes[] = "/sys/class/video4linux/";
    if (strncmp(path, nodes, strlen(nodes)) == 0)
        return open_name(path + strlen(nodes));
    if (strncmp(path, "/dev/dma_heap/", 14) == 0)
        return heap = (int)syscall(SYS_memfd_create, "fake-heap", 0);
    if (strncmp(path, "/dev/video", 10) == 0 || strncmp(path, "/dev/fb", 7) == 0) {
        int fd = -1;
        pthread_mutex_lock(&lock);
        (void)finish(open_fake(path + strlen("/dev/"), &fd));
        return fd;
    }
    va_list arguments;
    va_start(arguments, flags);
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return openat(AT_FDCWD, path, flags, mode);
}

EXPORT int close(int fd) {
    pthread_mutex_lock(&lock);
    Fake *fake = by_descriptor(fd);
    if (fake) {
        fake_log(fake, "closed after %u dequeue calls", fake->open.dequeue_calls);
        fake->fd = 0;
    }
    if (fake_dmabuf(fd))
        fake_dmabuf_close(fake_dmabuf(fd));
    if (fd == heap)
        heap = 0;
    pthread_mutex_unlock(&lock);
    return (int)syscall(SYS_close, fd);
}

static struct fb_bitfield bitfield(const Fake *fake, const char *key) {
    return (struct fb_bitfield){fake_number(fake, key, 0, 0), fake_number(fake, key, 1, 0)};
}

static int framebuffer_ioctl(const Fake *fake, uint32_t request, void *argument) {
    struct stat memory;
    if (request == FBIOGET_VSCREENINFO) {
        *(struct fb_var_screeninfo *)argument =
            (struct fb_var_screeninfo){.xres = fake_number(fake, "size", 0, 0),
                                       .yres = fake_number(fake, "size", 1, 0),
                                       .xoffset = fake_number(fake, "pan", 0, 0),
                                       .yoffset = fake_number(fake, "pan", 1, 0),
                                       .bits_per_pixel = fake_number(fake, "bits", 0, 0),
                                       .grayscale = fake_number(fake, "gray", 0, 0),
                                       .nonstd = fake_number(fake, "nonstd", 0, 0),
                                       .red = bitfield(fake, "red"),
                                       .green = bitfield(fake, "green"),
                                       .blue = bitfield(fake, "blue"),
                                       .transp = bitfield(fake, "alpha")};
        return 0;
    }
    if (request != FBIOGET_FSCREENINFO || fstat(fake->fd, &memory) != 0)
        return EINVAL;
    *(struct fb_fix_screeninfo *)argument = (struct fb_fix_screeninfo){
        .smem_len = (uint32_t)memory.st_size,
        .visual = bitfield(fake, "red").length ? FB_VISUAL_TRUECOLOR : FB_VISUAL_PSEUDOCOLOR,
        .line_length = fake_number(fake, "stride", 0, 0)};
    return 0;
}

static int video_ioctl(Fake *fake, uint32_t request, void *argument) {
    if (fake->open.unplugged)
        return ENODEV;
    int error = fake_hdmi_ioctl(fake, request, argument);
    if (error == ENOTTY)
        error = fake_setup_ioctl(fake, request, argument);
    if (error == ENOTTY)
        error = fake_sensor_ioctl(fake, request, argument);
    if (error == ENOTTY)
        error = fake_control_ioctl(fake, request, argument);
    if (error == ENOTTY)
        error = fake_stream_ioctl(fake, request, argument);
    return error == ENOTTY && fake->mxc ? EINVAL : error;
}

EXPORT int ioctl(int fd, Request request, ...) {
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    pthread_mutex_lock(&lock);
    Fake *fake = by_descriptor(fd);
    if (fake && fake->name[0] == 'f')
        return finish(framebuffer_ioctl(fake, (uint32_t)request, argument));
    if (fake)
        return finish(video_ioctl(fake, (uint32_t)request, argument));
    if (fake_dmabuf(fd))
        return finish(fake_dmabuf_ioctl(fake_dmabuf(fd), (uint32_t)request, argument));
    if (heap > 0 && fd == heap)
        return finish(fake_heap_ioctl((uint32_t)request, argument));
    pthread_mutex_unlock(&lock);
    return (int)syscall(SYS_ioctl, fd, request, argument);
}

#if defined(__GLIBC__) && __TIMESIZE == 32
/* What code with a 64-bit time_t calls. */
EXPORT int wide_ioctl(int fd, Request request, ...) __asm__("__ioctl_time64")
    __attribute__((alias("ioctl"), nothrow, leaf));
#endif

EXPORT int poll(struct pollfd *watched, nfds_t count, int milliseconds) {
    struct pollfd *device = NULL;
    short events = 0;
    pthread_mutex_lock(&lock);
    for (nfds_t i = 0; i < count; i++) {
        Fake *fake = by_descriptor(watched[i].fd);
        if (fake) {
            device = &watched[i];
            events = fake_wait(fake, watched[i].events);
            device->fd = -device->fd; /* hidden from the kernel */
        }
    }
    pthread_mutex_unlock(&lock);
    if (events)
        milliseconds = 0;
    const struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    const int ready = ppoll(watched, count, milliseconds < 0 ? NULL : &limit, NULL);
    if (device) {
        device->fd = -device->fd;
        device->revents = events;
    }
    return ready < 0 ? ready : ready + (events != 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
