/* The list of devices, and their shared contexts. */
#include <string.h>

#include "base/hash.h"
#include "base/maths.h"
#include "opencl/program.h"

enum { MAX_PLATFORMS = 8, MAX_DEVICES = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the list, `users` and `context` */
static PxClDevice devices[MAX_DEVICES];
static uint32_t device_count;

/* Targets are little-endian, so a narrower answer lands in the low bytes. */
static uint64_t number(cl_device_id id, cl_device_info what, size_t bytes) {
    uint64_t value = 0;
    return px_cl.GetDeviceInfo(id, what, bytes, &value, NULL) == CL_SUCCESS ? value : 0;
}

/* Drivers pad their strings with spaces. */
static void copy_trimmed(char *to, size_t bytes, const char *from) {
    from += strspn(from, " ");
    size_t length = strnlen(from, bytes - 1);
    while (length > 0 && from[length - 1] == ' ')
        length--;
    memcpy(to, from, length);
    to[length] = '\0';
}

static void text(cl_device_id id, cl_device_info what, char *to, size_t bytes) {
    char answer[1024] = "";
    px_cl.GetDeviceInfo(id, what, sizeof answer - 1, answer, NULL);
    copy_trimmed(to, bytes, answer);
}

static void describe(PxClDevice *device) {
    PxClDeviceInfo *info = &device->info;
    cl_device_id id = device->id;
    char answer[1024] = "";
    px_cl.GetPlatformInfo(device->platform, CL_PLATFORM_NAME, sizeof answer - 1, answer, NULL);
    copy_trimmed(info->platform, sizeof info->platform, answer);
    text(id, CL_DEVICE_NAME, info->name, sizeof info->name);
    text(id, CL_DEVICE_VENDOR, info->vendor, sizeof info->vendor);
    text(id, CL_DEVICE_VERSION, info->version, sizeof info->version);
    text(id, CL_DRIVER_VERSION, info->driver, sizeof info->driver);
    info->identity = px_cl_hash_driver(
        px_hash(PX_HASH_START, info, offsetof(PxClDeviceInfo, identity)), device->platform);

    text(id, CL_DEVICE_PROFILE, answer, sizeof answer);
    info->embedded_profile = strcmp(answer, "FULL_PROFILE") != 0;
    info->is_gpu = number(id, CL_DEVICE_TYPE, sizeof(cl_device_type)) & CL_DEVICE_TYPE_GPU;
    info->shares_memory = number(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(cl_bool));
    info->compute_units = (uint32_t)number(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint));
    info->clock_mhz = (uint32_t)number(id, CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof(cl_uint));
    info->max_group = (uint32_t)number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t));
    info->local_bytes = (uint32_t)number(id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong));
    info->argument_bytes =
        PX_MAX((uint32_t)number(id, CL_DEVICE_MAX_PARAMETER_SIZE, sizeof(size_t)), 256U);
    info->memory_bytes = number(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong));
    info->max_buffer_bytes = number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong));
    info->timer_resolution_ns =
        (uint32_t)number(id, CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof(size_t));
    size_t sides[16] = {1, 1};
    px_cl.GetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
    for (size_t axis = 0; axis < 2; axis++)
        info->max_local[axis] = (uint32_t)PX_MIN(PX_MAX(sides[axis], 1U), (size_t)PXL_MAX_SIDE);
}

static void add_devices(cl_platform_id platform, bool gpus) {
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    if (px_cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < PX_MIN(count, (cl_uint)MAX_DEVICES) && device_count < MAX_DEVICES;
         i++) {
        PxClDevice *device = &devices[device_count];
        *device = (PxClDevice){.platform = platform,
                               .id = ids[i],
                               .program_lock = PTHREAD_MUTEX_INITIALIZER,
                               .memory_lock = PTHREAD_MUTEX_INITIALIZER};
        describe(device);
        device_count += device->info.is_gpu == gpus;
    }
}

static void list_devices(void) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (px_cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        return;
    for (uint32_t round = 0; round < 2; round++)
        for (cl_uint i = 0; i < PX_MIN(count, (cl_uint)MAX_PLATFORMS); i++)
            add_devices(platforms[i], round == 0);
}

pxl_status px_cl_device_count(uint32_t *count) {
    static bool listed;
    *count = 0;
    PX_TRY(px_cl_load());
    px_cl_lock(&lock);
    if (!listed)
        list_devices();
    listed = true;
    pthread_mutex_unlock(&lock);
    *count = device_count;
    if (device_count == 0)
        return px_fail(PXL_ERROR_UNAVAILABLE, "OpenCL: the driver finds no device; use the cpu "
                                              "back end");
    return PXL_OK;
}

pxl_status px_cl_device_info(uint32_t index, PxClDeviceInfo *info) {
    uint32_t count = 0;
    PX_TRY(px_cl_device_count(&count));
    if (index >= count)
        return px_fail(PXL_ERROR_UNAVAILABLE, "OpenCL: there is no device %u; the last is %u",
                       index, count - 1);
    *info = devices[index].info;
    return PXL_OK;
}

pxl_status px_cl_device_open(uint32_t index, PxClDevice **opened) {
    PxClDeviceInfo info;
    *opened = NULL;
    PX_TRY(px_cl_device_info(index, &info));
    PxClDevice *device = &devices[index];
    cl_int code = CL_SUCCESS;
    px_cl_lock(&lock);
    if (device->users == 0) {
        const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                    (cl_context_properties)device->platform, 0};
        device->context = px_cl.CreateContext(properties, 1, &device->id, NULL, NULL, &code);
    }
    device->users += code == CL_SUCCESS;
    pthread_mutex_unlock(&lock);
    if (px_cl_check(code, "opening the device") != PXL_OK)
        return PXL_ERROR_UNAVAILABLE;
    *opened = device;
    return PXL_OK;
}

void px_cl_device_retain(PxClDevice *device) {
    px_cl_lock(&lock);
    device->users++;
    pthread_mutex_unlock(&lock);
}

void px_cl_device_close(PxClDevice *device) {
    if (!device)
        return;
    px_cl_lock(&lock);
    if (--device->users == 0) {
        px_cl_drop_programs(device);
        px_cl.ReleaseContext(device->context);
    }
    pthread_mutex_unlock(&lock);
}
