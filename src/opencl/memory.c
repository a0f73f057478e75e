/* Queues, buffers, and host memory that a device reaches fast. */
#include <stdlib.h>

#include "base/maths.h"
#include "opencl/context.h"

enum { PAGE_BYTES = 4096 };

/* A device that shares memory uses the pages in place. Any other gets pages that its driver has
 * pinned, by mapping a buffer for good, and copies them without the CPU. */
struct PxClHostMemory {
    PxClHostMemory *next;
    PxClDevice *device;
    cl_mem buffer;
    cl_command_queue mapper;
    void *data;
    size_t bytes;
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
        if (posix_memalign(&memory->data, PAGE_BYTES, memory->bytes) != 0)
            return px_out_of_memory();
        return px_cl_create_buffer(device, CL_MEM_USE_HOST_PTR, memory->bytes, memory->data,
                                   &memory->buffer);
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
    PxClHostMemory *made = calloc(1, sizeof *made);
    if (!made)
        return px_out_of_memory();
    px_cl_device_retain(device);
    made->device = device;
    made->bytes = px_round_up(bytes, PAGE_BYTES);
    const pxl_status status = take_pages(made);
    pthread_mutex_lock(&device->memory_lock);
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
    pthread_mutex_lock(&device->memory_lock);
    PxClHostMemory **link = &device->memories;
    while (*link != memory)
        link = &(*link)->next;
    *link = memory->next;
    pthread_mutex_unlock(&device->memory_lock);

    if (memory->mapper && memory->data)
        px_cl.EnqueueUnmapMemObject(memory->mapper, memory->buffer, memory->data, 0, NULL, NULL);
    px_cl_release_queue(memory->mapper);
    px_cl_release_buffer(&memory->buffer);
    if (device->info.shares_memory)
        free(memory->data);
    free(memory);
    px_cl_device_close(device);
}

bool px_cl_host_find(PxClDevice *device, const uint8_t *data, size_t bytes, cl_mem *buffer,
                     size_t *offset) {
    pthread_mutex_lock(&device->memory_lock);
    const PxClHostMemory *memory = device->memories;
    for (; memory; memory = memory->next) {
        *offset = (uintptr_t)data - (uintptr_t)memory->data;
        *buffer = memory->buffer;
        if (*offset < memory->bytes && bytes <= memory->bytes - *offset)
            break;
    }
    pthread_mutex_unlock(&device->memory_lock);
    return memory != NULL;
}
