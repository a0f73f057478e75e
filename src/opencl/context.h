/* An open device, as the files of this module see it. */
#pragma once

#include <pthread.h>

#include "opencl/api.h"
#include "opencl/device.h"
#include "opencl/watch.h"

enum { PX_CL_HOST_ALIGNMENT = 64 };

struct PxClDevice {
    PxClDeviceInfo info;
    cl_platform_id platform;
    cl_device_id id;
    uint32_t users;
    cl_context context;

    pthread_mutex_t program_lock;
    struct PxClProgram *programs;
    pthread_mutex_t memory_lock;
    PxClHostMemory *memories;
};

/* For a device that the caller has open already. */
void px_cl_device_retain(PxClDevice *device);
pxl_status px_cl_create_queue(PxClDevice *device, bool timed, cl_command_queue *queue);
/* Waits for it first. NULL is accepted. */
void px_cl_release_queue(cl_command_queue queue);
pxl_status px_cl_create_buffer(PxClDevice *device, cl_mem_flags flags, uint64_t bytes, void *host,
                               cl_mem *buffer);
/* Sets it to NULL, which is accepted. */
void px_cl_release_buffer(cl_mem *buffer);

/* Whether these bytes lie in memory of px_cl_host_alloc. */
bool px_cl_host_holds(PxClDevice *device, const uint8_t *data, size_t bytes);

/* A buffer over part of such memory, on a device that shares it. */
typedef struct PxClWindow {
    cl_mem buffer;
    size_t offset, bytes;
    bool is_taken;
} PxClWindow;

/* A window on exactly these bytes, for one queue until it is given back. OpenCL leaves it undefined
 * for two queues to change one buffer, and for two buffers to overlap. NULL if a queue has any of
 * the bytes, or if the device cannot have them in place. */
PxClWindow *px_cl_window_take(PxClDevice *device, const uint8_t *data, size_t bytes);
/* Sets it to NULL, which is accepted. */
void px_cl_window_give_back(PxClDevice *device, PxClWindow **window);
