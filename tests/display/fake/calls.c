/* The system calls that are replaced. Whatever is not the card passes on. */
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "card.h"
#include "io/device/kms_abi.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
#define EXPORT __attribute__((visibility("default")))
#define NEXT(function, symbol) (__extension__(__typeof__(&(function))) dlsym(RTLD_NEXT, symbol))

static _Atomic int card = -1;

const char *card_word(const char *key, const char *fallback) {
    static char value[256];
    const char *words = getenv("FAKE_card0");
    const char *found = words ? strstr(words, key) : NULL;
    return found && sscanf(found + strlen(key), "=%255s", value) == 1 ? value : fallback;
}

uint32_t card_number(const char *key, uint32_t fallback) {
    const char *text = card_word(key, NULL);
    return text ? (uint32_t)strtoul(text, NULL, 10) : fallback;
}

void card_log(const char *format, ...) {
    FILE *file = fopen("display.log", "a");
    va_list arguments;
    va_start(arguments, format);
    if (!file || vfprintf(file, format, arguments) < 0 || fputc('\n', file) < 0 || fclose(file))
        abort();
    va_end(arguments);
}

static int finish(int error) {
    errno = error;
    return error ? -1 : 0;
}

EXPORT int open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (strncmp(path, "/dev/dri/", 9) != 0)
        return NEXT(open, "open64")(path, flags, mode);
    if (strcmp(path, "/dev/dri/card0") != 0 || !getenv("FAKE_card0"))
        return finish(ENOENT);
    if (strcmp(card_word("kind", ""), "denied") == 0)
        return finish(EACCES);
    card = memfd_create("fake-card", MFD_CLOEXEC);
    card_open(card);
    return card;
}

EXPORT int close(int fd) {
    if (fd == card && fd >= 0) {
        card = -1;
        card_close();
    }
    return NEXT(close, "close")(fd);
}

EXPORT ssize_t read(int fd, void *memory, size_t bytes) {
    if (fd != card)
        return NEXT(read, "read")(fd, memory, bytes);
    const PxKmsFlipEvent event = {.type = 2, .bytes = sizeof event};
    if (bytes < sizeof event)
        return 0;
    if (!card_sync())
        return finish(EAGAIN);
    memcpy(memory, &event, sizeof event);
    return sizeof event;
}

EXPORT int ioctl(int fd, unsigned long request, ...) {
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (fd != card)
        return NEXT(ioctl, "ioctl")(fd, request, argument);
    if (strcmp(card_word("kind", ""), "render") == 0)
        return finish(EOPNOTSUPP);
    const int error = card_query((uint32_t)request, argument);
    return finish(error == ENOTTY ? card_change((uint32_t)request, argument) : error);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
