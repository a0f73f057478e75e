/* What the fuzzers share. They are linked with the library alone. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pixlane.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { FUZZ_MAX_PIXELS = 1 << 14 };

static inline void must(bool condition) {
    if (!condition)
        abort();
}

/* A source on a file in memory that holds `magic` and then the data. */
static inline pxl_source *fuzz_source(const char *magic, const uint8_t *data, size_t size,
                                      bool mjpeg) {
    static int fd = -1;
    if (fd < 0)
        fd = (int)syscall(SYS_memfd_create, "input", 0);
    must(ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0 && dprintf(fd, "%s", magic) >= 0 &&
         write(fd, data, size) == (ssize_t)size);
    char name[32];
    (void)snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    const pxl_source_options options = {.mjpeg = mjpeg, .max_pixels = FUZZ_MAX_PIXELS};
    pxl_source *source = NULL;
    must(pxl_source_open(name, &options, &source) == PXL_OK);
    return source;
}

/* Touches every pixel of every frame. Only the data may be at fault. */
static inline void fuzz_read_all(pxl_source *source) {
    pxl_frame frame;
    pxl_status status = PXL_OK;
    while ((status = pxl_source_read(source, &frame)) == PXL_OK) {
        must((uint64_t)frame.desc.width * frame.desc.height <= FUZZ_MAX_PIXELS);
        (void)pxl_frame_hash(&frame);
    }
    must(status == PXL_END || status == PXL_ERROR_DATA || status == PXL_ERROR_LIMIT);
    pxl_source_close(source);
}
