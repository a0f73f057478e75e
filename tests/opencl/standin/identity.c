/* What a GC2000 says about itself, and the settings. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "inside.h"

enum { PLATFORM_NOT_FOUND = -1001 };

StandinCounts standin_counts;

void *real_function(const char *name) {
    static _Atomic(void *) library;
    if (!library) {
        const char *path = getenv("STANDIN_REAL");
        library = dlopen(path ? path : "libOpenCL.so.1", RTLD_NOW);
    }
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        abort();
    return function;
}

int64_t setting(const char *name, int64_t fallback) {
    const char *text = getenv(name);
    return text && *text ? strtoll(text, NULL, 10) : fallback;
}

bool setting_is(const char *name, const char *value) {
    const char *text = getenv(name);
    return text && strcmp(text, value) == 0;
}

size_t group_limit(void) {
    return (size_t)setting("STANDIN_GROUP_LIMIT", 176);
}

bool fault_names(const char *kernel) {
    const char *part = getenv("STANDIN_FAULT_KERNEL");
    return !part || strstr(kernel, part);
}

/* A sanitiser's handler would turn the crash into an exit. */
void suffer(void) {
    if (setting_is("STANDIN_FAULT", "exit"))
        exit(1);
    if (setting_is("STANDIN_FAULT", "vanish"))
        _exit(1);
    if (setting_is("STANDIN_FAULT", "crash")) {
        if (dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace"))
            (void)signal(SIGSEGV, SIG_DFL);
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
    }
    if (!setting_is("STANDIN_FAULT", "hang"))
        return;
    if (setting("STANDIN_ANNOUNCE", 0))
        (void)!write(STDERR_FILENO, "hanging\n", 8);
    for (;;)
        sleep(1);
}

void suffer_at(const char *call) {
    if (setting_is("STANDIN_FAULT_AT", call))
        suffer();
}

__attribute__((destructor)) static void at_exit(void) {
    while (setting("STANDIN_HANGS_AT_EXIT", 0))
        sleep(1);
}

cl_int clReleaseContext(cl_context context) {
    suffer_at("release");
    return REAL(clReleaseContext)(context);
}

static cl_int answer(const void *data, size_t bytes, size_t room, void *to, size_t *needed) {
    if (needed)
        *needed = bytes;
    if (to && room < bytes)
        return CL_INVALID_VALUE;
    if (to)
        memcpy(to, data, bytes);
    return CL_SUCCESS;
}
#define TEXT(text) answer(text, sizeof(text), room, to, needed)
#define NUMBERS(type, ...) \
    answer((const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}), room, to, needed)

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    if (setting_is("STANDIN_FAULT_AT", "platform")) {
        suffer();
        return PLATFORM_NOT_FOUND;
    }
    const cl_int code = REAL(clGetPlatformIDs)(room > 0, platforms, count);
    if (code == CL_SUCCESS && count)
        *count = 1;
    return code;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void *to,
                         size_t *needed) {
    if (what == CL_PLATFORM_NAME)
        return TEXT("Vivante OpenCL Platform");
    return REAL(clGetPlatformInfo)(platform, what, room, to, needed);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *to,
                       size_t *needed) {
    switch (what) {
    case CL_DEVICE_NAME:
        return TEXT("Vivante OpenCL Device");
    case CL_DEVICE_VENDOR:
        return TEXT("Vivante Corporation");
    case CL_DEVICE_VERSION:
    case CL_DRIVER_VERSION:
        return TEXT("OpenCL 1.1 ");
    case CL_DEVICE_PROFILE:
        return TEXT("EMBEDDED_PROFILE");
    case CL_DEVICE_TYPE:
        return NUMBERS(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return NUMBERS(cl_uint, 4);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return NUMBERS(cl_uint, 500);
    case CL_DEVICE_ADDRESS_BITS:
        return NUMBERS(cl_uint, 32);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return NUMBERS(size_t, 1024);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return NUMBERS(size_t, 1024, 1024, 1024);
    case CL_DEVICE_MAX_PARAMETER_SIZE:
        return NUMBERS(size_t, 256);
    case CL_DEVICE_LOCAL_MEM_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
        return NUMBERS(cl_ulong, 1024);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return NUMBERS(cl_ulong, 96 << 20);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return NUMBERS(cl_ulong, 48 << 20);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return NUMBERS(cl_bool, !setting("STANDIN_DISCRETE", 0));
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
        return NUMBERS(size_t, 1000);
    default:
        return REAL(clGetDeviceInfo)(device, what, room, to, needed);
    }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, size_t room, void *to,
                                size_t *needed) {
    if (what == CL_KERNEL_WORK_GROUP_SIZE)
        return NUMBERS(size_t, group_limit());
    if (what == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
        return NUMBERS(size_t, 16);
    return REAL(clGetKernelWorkGroupInfo)(kernel, device, what, room, to, needed);
}

// NOLINTBEGIN(bugprone-macro-parentheses): these are lists
#define PASS(type, name, parameters, arguments) \
    type name parameters {                      \
        return REAL(name) arguments;            \
    }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format off
PASS(cl_int, clGetDeviceIDs, (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id *d,
     cl_uint *e), (a, b, c, d, e))
PASS(cl_context, clCreateContext, (const cl_context_properties *a, cl_uint b, const cl_device_id *c,
     void (*d)(const char *, const void *, size_t, void *), void *e, cl_int *f), (a, b, c, d, e, f))
PASS(cl_command_queue, clCreateCommandQueue, (cl_context a, cl_device_id b,
     cl_command_queue_properties c, cl_int *d), (a, b, c, d))
PASS(cl_int, clEnqueueUnmapMemObject, (cl_command_queue a, cl_mem b, void *c, cl_uint d,
     const cl_event *e, cl_event *f), (a, b, c, d, e, f))
PASS(cl_int, clGetEventProfilingInfo, (cl_event a, cl_profiling_info b, size_t c, void *d,
     size_t *e), (a, b, c, d, e))
PASS(cl_int, clReleaseCommandQueue, (cl_command_queue a), (a))
PASS(cl_int, clReleaseKernel, (cl_kernel a), (a))
PASS(cl_int, clFlush, (cl_command_queue a), (a))
// clang-format on
