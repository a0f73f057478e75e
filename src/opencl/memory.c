/* Queues, buffers, and host memory that a device reaches fast. */
#include <stdlib.h>

#include "base/maths.h"
#include "opencl/context.h"

enum { PAGE_BYTES = 4096, LEAST_WINDOWS = 8, MOST_WINDOWS = 256 };

/* A device that shares memory uses the pages in place. Any other gets pages that its driver has
 * pinned, by mapping a buffer for good, and copies them without the CPU. */
struct PxClHostMemory {
    PxClHostMemory *next;
    PxClDevice *device;
    cl_mem buffer; /* the one that is mapped */
    cl_command_queue mapper;
    void *data;
    size_t bytes;
    size_t window_count;
    PxClWindow windows[]; /* none overlaps another */
};

pxl_status px_cl_create_queue(PxClDevice *device, bool timed, cl_command_queue *queue) {
    cl_int code = CL_SUCCESS;
    *queue = px_cl.CreateCommandQueue(device->context, device->id,
                                      timed ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    return px_cl_check(code, "creating a queue");
}

void px_cl_release_queue(cl_command_queue queue) {
    if (!queue)
        return;
    px_cl.Finish(queue);
    px_cl.ReleaseCommandQueue(queue);
}

pxl_status px_cl_create_buffer(PxClDevice *device, cl_mem_flags flags, uint64_t bytes, void *host,
                               cl_mem *buffer) {
    /* Kernels address bytes with 32-bit integers. */
    const uint64_t limit = PX_MIN(device->info.max_buffer_bytes, (uint64_t)INT32_MAX);
    *buffer = NULL;
    if (bytes > limit)
        return px_fail(PXL_ERROR_LIMIT,
                       "OpenCL: a buffer of %llu bytes is past the device's limit of %llu; use "
                       "smaller frames or batches",
                       (unsigned long long)bytes, (unsigned long long)limit);
    cl_int code = CL_SUCCESS;
    *buffer = px_cl.CreateBuffer(device->context, flags, (size_t)bytes, host, &code);
    return px_cl_check(code, "creating a buffer");
}

void px_cl_release_buffer(cl_mem *buffer) {
    if (*buffer)
        px_cl.ReleaseMemObject(*buffer);
    *buffer = NULL;
}

static pxl_status take_pages(PxClHostMemory *memory) {
    PxClDevice *device = memory->device;
    if (device->info.shares_memory) {
        if (posix_memalign(&memory->data, PAGE_BYTES, px_round_up(memory->bytes, PAGE_BYTES)) != 0)
            return px_out_of_memory();
        memory->windows[0].bytes = px_round_up(memory->bytes, PX_CL_HOST_ALIGNMENT);
        return px_cl_create_buffer(device, CL_MEM_USE_HOST_PTR, memory->windows[0].bytes,
                                   memory->data, &memory->windows[0].buffer);
    }
    PX_TRY(px_cl_create_queue(device, false, &memory->mapper));
    PX_TRY(
        px_cl_create_buffer(device, CL_MEM_ALLOC_HOST_PTR, memory->bytes, NULL, &memory->buffer));
    cl_int code = CL_SUCCESS;
    memory->data =
        px_cl.EnqueueMapBuffer(memory->mapper, memory->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                               0, memory->bytes, 0, NULL, NULL, &code);
    return px_cl_check(code, "mapping a buffer");
}

pxl_status px_cl_host_alloc(PxClDevice *device, size_t bytes, PxClHostMemory **memory,
                            uint8_t **data) {
    *memory = NULL;
    const size_t windows = device->info.shares_memory
                               ? PX_MIN(LEAST_WINDOWS + bytes / PAGE_BYTES, (size_t)MOST_WINDOWS)
                               : 0;
    PxClHostMemory *made = calloc(1, sizeof *made + windows * sizeof *made->windows);
    if (!made)
        return px_out_of_memory();
    px_cl_device_retain(device);
    made->device = device;
    made->bytes = bytes;
    made->window_count = windows;
    const pxl_status status = take_pages(made);
    px_cl_lock(&device->memory_lock);
    made->next = device->memories;
    device->memories = made;
    pthread_mutex_unlock(&device->memory_lock);
    if (status != PXL_OK) {
        px_cl_host_free(made);
        return status;
    }
    *memory = made;
    *data = made->data;
    return PXL_OK;
}

void px_cl_host_free(PxClHostMemory *memory) {
    if (!memory)
        return;
    PxClDevice *device = memory->device;
    px_cl_lock(&device->memory_lock);
    PxClHostMemory **link = &device->memories;
    while (*link != memory)
        link = &(*link)->next;
    *link = memory->next;
    pthread_mutex_unlock(&device->memory_lock);

    if (memory->mapper && memory->data)
        px_cl.EnqueueUnmapMemObject(memory->mapper, memory->buffer, memory->data, 0, NULL, NULL);
    px_cl_release_queue(memory->mapper);
    px_cl_release_buffer(&memory->buffer);
    for (size_t i = 0; i < memory->window_count; i++)
        px_cl_release_buffer(&memory->windows[i].buffer);
    if (device->info.shares_memory)
        free(memory->data);
    free(memory);
    px_cl_device_close(device);
}

/* Called with the lock held. */
static PxClHostMemory *holder_of(const PxClDevice *device, const uint8_t *data, size_t bytes) {
    for (PxClHostMemory *memory = device->memories; memory; memory = memory->next) {
        const size_t offset = (uintptr_t)data - (uintptr_t)memory->data;
        if (offset < memory->bytes && bytes <= memory->bytes - offset)
            return memory;
    }
    return NULL;
}

bool px_cl_host_holds(PxClDevice *device, const uint8_t *data, size_t bytes) {
    px_cl_lock(&device->memory_lock);
    const bool holds = holder_of(device, data, bytes) != NULL;
    pthread_mutex_unlock(&device->memory_lock);
    return holds;
}

/* Windows stay for the next frames, until one that overlaps them is wanted. */
static PxClWindow *find_window(PxClHostMemory *memory, size_t offset, size_t bytes) {
    PxClWindow *room = NULL;
    for (PxClWindow *window = memory->windows; window < memory->windows + memory->window_count;
         window++) {
        const bool overlaps = window->buffer && window->offset < offset + bytes &&
                              offset < window->offset + window->bytes;
        if (overlaps && window->is_taken)
            return NULL;
        if (overlaps && window->offset == offset && window->bytes == bytes)
            return window;
        if (overlaps)
            px_cl_release_buffer(&window->buffer);
        if (!window->is_taken && (!room || room->buffer))
            room = window;
    }
    if (!room)
        return NULL;
    px_cl_release_buffer(&room->buffer);
    *room = (PxClWindow){.offset = offset, .bytes = bytes};
    return px_cl_create_buffer(memory->device, CL_MEM_USE_HOST_PTR, bytes,
                               (uint8_t *)memory->data + offset, &room->buffer) == PXL_OK
               ? room
               : NULL;
}

/* A window is whole cache lines, so it may not end in one that holds the next frame too. */
PxClWindow *px_cl_window_take(PxClDevice *device, const uint8_t *data, size_t bytes) {
    if (!device->info.shares_memory || (uintptr_t)data % PX_CL_HOST_ALIGNMENT != 0)
        return NULL;
    px_cl_lock(&device->memory_lock);
    PxClHostMemory *memory = holder_of(device, data, bytes);
    const size_t offset = memory ? (uintptr_t)data - (uintptr_t)memory->data : 0;
    PxClWindow *window = NULL;
    if (memory && (bytes % PX_CL_HOST_ALIGNMENT == 0 || offset + bytes == memory->bytes))
        window = find_window(memory, offset, px_round_up(bytes, PX_CL_HOST_ALIGNMENT));
    if (window)
        window->is_taken = true;
    pthread_mutex_unlock(&device->memory_lock);
    return window;
}

void px_cl_window_give_back(PxClDevice *device, PxClWindow **window) {
    if (!*window)
        return;
    px_cl_lock(&device->memory_lock);
    (*window)->is_taken = false;
    pthread_mutex_unlock(&device->memory_lock);
    *window = NULL;
}
