/* An open device, as the files of this module see it. */
#pragma once

#include <pthread.h>

#include "opencl/api.h"
#include "opencl/device.h"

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

/* Finds the memory of px_cl_host_alloc that holds these bytes, and their offset in its buffer. */
bool px_cl_host_find(PxClDevice *device, const uint8_t *data, size_t bytes, cl_mem *buffer,
                     size_t *offset);
