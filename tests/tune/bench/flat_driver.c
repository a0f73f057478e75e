/* An OpenCL library on which local size cannot matter: every launch runs at 64x1, whatever is
 * asked. The calls that are not defined here are found in the loader that it is linked to.
 *
 * With FLAT_TRACE set to a file, each timing of a probe adds a line to it: the work-items, the size
 * asked for, the launches, and the start, the event time and the wall time in microseconds. With
 * FLAT_OBEY set, sizes are passed on, so that a real driver can be traced. */
#define CL_TARGET_OPENCL_VERSION 110
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define NEXT(call) (__extension__(__typeof__(call) *) dlsym(RTLD_NEXT, #call))

enum { FLAT_WIDTH = 64 };

static struct {
    size_t items, asked[2];
    unsigned launches;
    double start_us, end_us;
    cl_ulong event_ns[2];
} timing;

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event) {
    if (timing.launches++ == 0) {
        timing.items = global[0] * (dimensions > 1 ? global[1] : 1);
        timing.asked[0] = local ? local[0] : 0;
        timing.asked[1] = local && dimensions > 1 ? local[1] : 0;
        timing.start_us = now_us();
    }
    const size_t flat[3] = {global[0] % FLAT_WIDTH == 0 ? FLAT_WIDTH : 1, 1, 1};
    return NEXT(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global,
                                        getenv("FLAT_OBEY") ? local : flat, wait_count, waits,
                                        event);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, size_t bytes, void *value,
                               size_t *given) {
    const cl_int code = NEXT(clGetEventProfilingInfo)(event, what, bytes, value, given);
    timing.end_us = now_us();
    if (code == CL_SUCCESS && bytes == sizeof(cl_ulong))
        timing.event_ns[what == CL_PROFILING_COMMAND_END] = *(const cl_ulong *)value;
    return code;
}

/* The probe reads the output back after each timing. */
cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t bytes, void *to, cl_uint wait_count, const cl_event *waits,
                           cl_event *event) {
    const char *path = getenv("FLAT_TRACE");
    FILE *trace = path && timing.launches > 0 ? fopen(path, "a") : NULL;
    if (trace) {
        (void)fprintf(trace, "%zu %zux%zu %u %.0f %.1f %.1f\n", timing.items, timing.asked[0],
                      timing.asked[1], timing.launches, timing.start_us,
                      (double)(timing.event_ns[1] - timing.event_ns[0]) / 1e3,
                      timing.end_us - timing.start_us);
        (void)fclose(trace);
    }
    timing.launches = 0;
    return NEXT(clEnqueueReadBuffer)(queue, buffer, blocking, offset, bytes, to, wait_count, waits,
                                     event);
}
