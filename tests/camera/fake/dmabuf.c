/* DMA-BUFs behind a cache that is never coherent.
 *
 * A descriptor is a memory file that stands for the processor's view. It holds junk, except from
 * the start of an access, which fetches the device's bytes, until its end, which stores them if the
 * access was for writing. So code that lacks a cache call reads junk, or loses what it wrote. */
#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/dma-heap.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fake.h"

enum { JUNK = 0xdb, MOST = 128 };

static FakeDmabuf dmabufs[MOST];

static uint8_t *map(int fd, size_t bytes, off_t offset) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
    if (memory == MAP_FAILED)
        abort();
    return memory;
}

static int memory_file(size_t bytes) {
    const int fd = (int)syscall(SYS_memfd_create, "fake-dmabuf", 0);
    if (ftruncate(fd, (off_t)bytes) != 0)
        abort();
    return fd;
}

FakeDmabuf *fake_dmabuf(int fd) {
    for (FakeDmabuf *at = dmabufs; at < dmabufs + MOST; at++) {
        if (at->device && at->fd == fd)
            return at;
    }
    return NULL;
}

uint32_t fake_dmabuf_count(void) {
    uint32_t count = 0;
    for (const FakeDmabuf *at = dmabufs; at < dmabufs + MOST; at++)
        count += at->device != NULL;
    return count;
}

int fake_dmabuf_export(int memory, uint32_t offset, size_t bytes) {
    FakeDmabuf *dmabuf = dmabufs;
    while (dmabuf->device) {
        if (++dmabuf == dmabufs + MOST)
            abort(); /* they leak */
    }
    const int fd = memory_file(bytes);
    *dmabuf = (FakeDmabuf){fd, bytes, map(memory, bytes, offset), map(fd, bytes, 0)};
    memset(dmabuf->cache, JUNK, bytes);
    return fd;
}

int fake_dmabuf_create(size_t bytes) {
    const int memory = memory_file(bytes);
    const int fd = fake_dmabuf_export(memory, 0, bytes);
    (void)syscall(SYS_close, memory);
    return fd;
}

void fake_dmabuf_close(FakeDmabuf *dmabuf) {
    if (dmabuf->accesses != 0)
        abort(); /* one never ended */
    (void)munmap(dmabuf->device, dmabuf->bytes);
    (void)munmap(dmabuf->cache, dmabuf->bytes);
    *dmabuf = (FakeDmabuf){0};
}

int fake_dmabuf_ioctl(FakeDmabuf *dmabuf, uint32_t request, void *argument) {
    if (request != DMA_BUF_IOCTL_SYNC)
        return ENOTTY;
    const uint64_t flags = ((const struct dma_buf_sync *)argument)->flags;
    if ((flags & ~(uint64_t)DMA_BUF_SYNC_VALID_FLAGS_MASK) || !(flags & DMA_BUF_SYNC_RW))
        return EINVAL;
    if (dmabuf->calls++ % 3 == 0) /* the wait for a device can be interrupted */
        return dmabuf->calls % 2 ? EINTR : EAGAIN;
    if (!(flags & DMA_BUF_SYNC_END)) {
        if (dmabuf->accesses++ == 0)
            memcpy(dmabuf->cache, dmabuf->device, dmabuf->bytes);
        return 0;
    }
    if (dmabuf->accesses == 0)
        abort(); /* it never began */
    if (flags & DMA_BUF_SYNC_WRITE)
        memcpy(dmabuf->device, dmabuf->cache, dmabuf->bytes);
    if (--dmabuf->accesses == 0)
        memset(dmabuf->cache, JUNK, dmabuf->bytes);
    return 0;
}

int fake_heap_ioctl(uint32_t request, void *argument) {
    struct dma_heap_allocation_data *allocation = argument;
    if (request != DMA_HEAP_IOCTL_ALLOC)
        return ENOTTY;
    allocation->fd = (uint32_t)fake_dmabuf_create((size_t)allocation->len);
    return 0;
}
