/* The system calls that are replaced. */
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "encoder.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
#define EXPORT __attribute__((visibility("default")))
/* The headers may give a function another name, as they do for 64-bit offsets. */
#if defined(_FILE_OFFSET_BITS) && _FILE_OFFSET_BITS == 64
#define OPEN_NAME "open64"
#else
#define OPEN_NAME "open"
#endif
#define NEXT(function, name)         \
    ((union {                        \
         void *found;                \
         __typeof__(function) *call; \
     }){dlsym(RTLD_NEXT, name)}      \
         .call)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Encoder encoders[16];

static const char *find_word(const Encoder *encoder, const char *key) {
    const char *found = strstr(encoder->words, key);
    return found ? found + strlen(key) + 1 : "";
}

uint32_t encoder_number(const Encoder *encoder, const char *key) {
    return (uint32_t)strtoul(find_word(encoder, key), NULL, 10);
}

void encoder_log(const Encoder *encoder, const char *format, ...) {
    char path[256] = "/dev/null";
    (void)sscanf(find_word(encoder, "log"), "%255s", path);
    FILE *file = fopen(path, "a");
    va_list arguments;
    va_start(arguments, format);
    if (!file || vfprintf(file, format, arguments) < 0 || fputc('\n', file) < 0 || fclose(file))
        abort();
    va_end(arguments);
}

void encoder_sync(int dmabuf, bool ends) {
    struct dma_buf_sync sync = {DMA_BUF_SYNC_READ | (ends ? DMA_BUF_SYNC_END : 0)};
    while (dmabuf >= 0 && NEXT(ioctl, "ioctl")(dmabuf, DMA_BUF_IOCTL_SYNC, &sync) != 0)
        if (errno != EINTR && errno != EAGAIN)
            abort();
}

/* With the lock held if it is found. 0 finds a free one. */
static Encoder *lock_encoder(int fd) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < sizeof encoders / sizeof *encoders; i++)
        if (encoders[i].fd == fd)
            return &encoders[i];
    pthread_mutex_unlock(&lock);
    return NULL;
}

static int finish(int error, int result) {
    pthread_mutex_unlock(&lock);
    errno = error;
    return error ? -1 : result;
}

static int open_encoder(const char *words) {
    Encoder *encoder = lock_encoder(0);
    if (!encoder)
        abort();
    if (strstr(words, "=denied"))
        return finish(EACCES, 0);
    *encoder = (Encoder){.fd = (int)syscall(SYS_memfd_create, "fake-encoder", 0),
                         .is_jpeg = strstr(words, "=coda-jpeg") != NULL,
                         .is_decoder = strstr(words, "=coda-decoder") != NULL,
                         .is_planes = strstr(words, "=planes") != NULL,
                         .gop = 16};
    (void)snprintf(encoder->words, sizeof encoder->words, "%s", words);
    return finish(0, encoder->fd);
}

EXPORT int open(const char *path, int flags, ...) {
    char variable[64] = "";
    if (strncmp(path, "/dev/video", 10) == 0)
        (void)snprintf(variable, sizeof variable, "ENCODER_%s", path + strlen("/dev/"));
    const char *words = getenv(variable);
    if (words)
        return open_encoder(words);
    va_list arguments;
    va_start(arguments, flags);
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return NEXT(open, OPEN_NAME)(path, flags, mode);
}

EXPORT int close(int fd) {
    Encoder *encoder = fd > 0 ? lock_encoder(fd) : NULL;
    if (encoder) {
        encoder->fd = 0;
        (void)finish(0, 0);
    }
    return NEXT(close, "close")(fd);
}

EXPORT int ioctl(int fd, unsigned long request, ...) {
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    Encoder *encoder = fd > 0 ? lock_encoder(fd) : NULL;
    if (!encoder)
        return NEXT(ioctl, "ioctl")(fd, request, argument);
    int error = encoder->gone ? ENODEV : encoder_setup_ioctl(encoder, (uint32_t)request, argument);
    if (error == ENOTTY)
        error = encoder_stream_ioctl(encoder, (uint32_t)request, argument);
    return finish(error, 0);
}

EXPORT int poll(struct pollfd *watched, nfds_t count, int milliseconds) {
    /* Some C libraries declare the array as only written, which this copy hides. */
    const struct pollfd *volatile first = watched;
    Encoder *encoder = count == 1 && first->fd > 0 ? lock_encoder(first->fd) : NULL;
    if (!encoder)
        return NEXT(poll, "poll")(watched, count, milliseconds);
    watched->revents = encoder_wait(encoder);
    return finish(0, watched->revents != 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
