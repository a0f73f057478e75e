#include "image/dmabuf.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/maths.h"
#include "base/status.h"

/* linux/dma-buf.h came with Linux 4.6, and older toolchains lack it. */
enum { SYNC_REQUEST = _IOW('b', 0, uint64_t), SYNC_READ = 1, SYNC_WRITE = 2, SYNC_END = 4 };

/* 0 or the error number. A frame that is written keeps its padding, so it is read too. */
static int sync_caches(int fd, bool writing, uint64_t end) {
    uint64_t flags = end | SYNC_READ | (writing ? SYNC_WRITE : 0);
    while (ioctl(fd, SYNC_REQUEST, &flags) < 0) {
        if (errno != EINTR && errno != EAGAIN)
            return errno;
    }
    return 0;
}

static pxl_status fail_descriptor(int fd, int error) {
    return px_fail(error == ENOMEM ? PXL_ERROR_MEMORY : PXL_ERROR_USAGE,
                   "descriptor %d is no usable DMA-BUF: %s", fd,
                   error == ENOTTY ? "it is another kind of file" : strerror(error));
}

pxl_status pxl_frame_begin_access(const pxl_frame *frame, bool writing) {
    PX_REQUIRE(frame);
    const pxl_dmabuf *dmabuf = &frame->dmabuf;
    if (!dmabuf->memory)
        return PXL_OK;
    if (writing && dmabuf->read_only)
        return px_fail(PXL_ERROR_USAGE, "the DMA-BUF is read-only; export it with O_RDWR");
    const int error = sync_caches(dmabuf->fd, writing, 0);
    /* Kernels before 4.6 lack the request. There a DMA-BUF is told by having no file type. */
    struct stat file;
    if (!error || (error == ENOTTY && fstat(dmabuf->fd, &file) == 0 && !(file.st_mode & S_IFMT)))
        return PXL_OK;
    return fail_descriptor(dmabuf->fd, error);
}

void pxl_frame_end_access(const pxl_frame *frame, bool writing) {
    if (frame && frame->dmabuf.memory)
        (void)sync_caches(frame->dmabuf.fd, writing, SYNC_END);
}

pxl_status px_begin_access(const pxl_frame *inputs, const pxl_frame *outputs, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        pxl_status status = pxl_frame_begin_access(&inputs[i], false);
        if (status == PXL_OK && (status = pxl_frame_begin_access(&outputs[i], true)) != PXL_OK)
            pxl_frame_end_access(&inputs[i], false);
        if (status != PXL_OK) {
            px_end_access(inputs, outputs, i);
            return status;
        }
    }
    return PXL_OK;
}

void px_end_access(const pxl_frame *inputs, const pxl_frame *outputs, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        pxl_frame_end_access(&outputs[i], true);
        pxl_frame_end_access(&inputs[i], false);
    }
}

pxl_status px_dmabuf_check(const pxl_frame *frame) {
    const pxl_dmabuf *dmabuf = &frame->dmabuf;
    for (uint32_t plane = 0; dmabuf->memory && plane < PXL_MAX_PLANES; plane++) {
        const uint32_t rows = pxl_plane_rows(&frame->desc, plane);
        /* An address below the buffer wraps round to one far above it. */
        const uint64_t top = (uintptr_t)frame->data[plane] - (uintptr_t)dmabuf->memory;
        const uint64_t bottom = top + (uint64_t)frame->stride[plane] * (rows - 1);
        const uint64_t last = PX_MAX(top, bottom);
        if (rows > 0 && (last > dmabuf->bytes ||
                         dmabuf->bytes - last < pxl_plane_row_bytes(&frame->desc, plane)))
            return px_fail(PXL_ERROR_USAGE,
                           "plane %u is not within the frame's DMA-BUF of %zu bytes", plane,
                           (size_t)dmabuf->bytes);
    }
    return PXL_OK;
}

pxl_status pxl_frame_map(pxl_frame *frame, const pxl_desc *desc, int fd, size_t offset,
                         size_t stride, uint32_t rows) {
    PX_REQUIRE(frame);
    size_t needed = 0;
    PX_TRY(pxl_frame_wrap(NULL, desc, NULL, stride, rows, &needed));
    /* A cache call shows what the descriptor is, before a seek could disturb some other file. */
    uint8_t anywhere;
    const pxl_frame trial = {.dmabuf = {.memory = &anywhere, .fd = fd}};
    PX_TRY(pxl_frame_begin_access(&trial, false));
    pxl_frame_end_access(&trial, false);
    const off_t end = lseek(fd, 0, SEEK_END);
    if (end < 0)
        return fail_descriptor(fd, errno);
    const size_t bytes = (size_t)end;
    if (offset > bytes || bytes - offset < needed)
        return px_fail(PXL_ERROR_USAGE,
                       "the DMA-BUF has %zu bytes, too few for a frame of %zu at offset %zu", bytes,
                       needed, offset);
    const bool read_only = (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
    uint8_t *memory =
        mmap(NULL, bytes, PROT_READ | (read_only ? 0 : PROT_WRITE), MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED)
        return fail_descriptor(fd, errno);
    (void)pxl_frame_wrap(frame, desc, memory + offset, stride, rows, NULL);
    frame->dmabuf =
        (pxl_dmabuf){.memory = memory, .bytes = bytes, .fd = fd, .read_only = read_only};
    return PXL_OK;
}

void pxl_frame_unmap(pxl_frame *frame) {
    if (!frame)
        return;
    if (frame->dmabuf.memory)
        (void)munmap(frame->dmabuf.memory, (size_t)frame->dmabuf.bytes);
    memset(frame, 0, sizeof *frame);
}
