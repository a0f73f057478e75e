/* An OpenCL library that passes each call on, and gives the simulation's times and faults. The
 * calls that are not defined here are found in the library that it is linked to. */
#define CL_TARGET_OPENCL_VERSION 110
#include <CL/cl.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../simulation.h"

#define NEXT(call) (__extension__(__typeof__(call) *) dlsym(RTLD_NEXT, #call))

enum { RECENT = 256, TRANSFER_NS = 10000, PROBE_ITEMS = 768 * 64 };

__attribute__((visibility("default"))) Simulation *timings_simulation;

typedef struct Timed {
    cl_event event;
    int64_t start, end;
} Timed;

static Timed recent[RECENT];
static uint32_t recent_count;
static cl_program too_large;

#pragma GCC visibility push(default)

/* True if the call is to return at once, with `code`. */
static bool strikes(Place place, cl_int *code) {
    const Model *model = &timings_simulation->model;
    if (model->fault == NO_FAULT || model->fault_place != place)
        return false;
    if (model->fault == CRASH) {
        (void)signal(SIGSEGV, SIG_DFL); /* PoCL's compiler catches it */
        (void)raise(SIGSEGV);
    }
    if (model->fault == EXIT)
        exit(EXIT_SUCCESS);
    timings_simulation->hanging = model->fault == HANG ? getpid() : 0;
    while (model->fault == HANG)
        pause();
    *code = model->fault == REFUSE ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
    return true;
}

cl_int clGetPlatformIDs(cl_uint entries, cl_platform_id *platforms, cl_uint *count) {
    cl_int code = CL_SUCCESS;
    timings_simulation->loads++;
    return strikes(AT_LOAD, &code) ? code : NEXT(clGetPlatformIDs)(entries, platforms, count);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *code) {
    const char *refused = timings_simulation->model.refused_text;
    cl_program program = NEXT(clCreateProgramWithSource)(context, count, strings, lengths, code);
    too_large = refused && strstr(strings[count - 1], refused) ? program : NULL;
    return program;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code) {
    if (program != too_large)
        return NEXT(clCreateKernel)(program, name, code);
    too_large = NULL;
    *code = CL_OUT_OF_RESOURCES;
    return NULL;
}

static double size_factor(const size_t *local) {
    if (!timings_simulation->model.sensitive || !local)
        return 1;
    if (local[0] == BEST_X && local[1] == BEST_Y)
        return 0.5;
    return local[0] * local[1] == 1 ? 10 : 1;
}

static void charge_launch(const size_t *global, const size_t *local, const cl_event *event) {
    Simulation *simulation = timings_simulation;
    const Model *model = &simulation->model;
    const size_t items = global[0] * global[1];
    const bool small = model->small_kernel_ns > 0 && items < PROBE_ITEMS;
    const double work =
        items > 16 ? (double)(small ? model->small_kernel_ns : model->kernel_ns) : 1000;
    const int64_t start = simulation->now_ns + LAUNCH_NS;
    simulation->now_ns = start + with_noise(simulation, work * size_factor(local));
    simulation->cpu_ns += LAUNCH_NS;
    simulation->launches++;
    if (event)
        recent[recent_count++ % RECENT] = (Timed){*event, start, simulation->now_ns};
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event) {
    static const size_t own_size[3] = {2, 1, 1}, lone_item[3] = {1, 1, 1};
    const Model *model = &timings_simulation->model;
    const bool at_size =
        local && local[0] == model->fault_size[0] && local[1] == model->fault_size[1];
    cl_int code = CL_SUCCESS;
    if (strikes(AT_EVERY_LAUNCH, &code) || (at_size && strikes(AT_SIZE, &code))) {
        if (code != CL_SUCCESS)
            return code;
        global = local = lone_item;
    } else if (model->ignores_size) {
        local = global[0] % 2 == 0 ? own_size : lone_item;
    }
    code = NEXT(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local,
                                        wait_count, waits, event);
    if (code == CL_SUCCESS)
        charge_launch(global, local, event);
    return code;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, size_t bytes, void *value,
                               size_t *given) {
    const Events events = timings_simulation->model.events;
    const bool end = what == CL_PROFILING_COMMAND_END;
    for (uint32_t age = 1; age <= RECENT; age++) {
        const Timed *timed = &recent[(recent_count - age) % RECENT];
        if (timed->event != event)
            continue;
        int64_t time = end ? timed->end : timed->start;
        if (events != TRUE_EVENTS)
            time = events == CONSTANT_EVENTS && end ? LAUNCH_NS : 0;
        memcpy(value, &time, sizeof time);
        return CL_SUCCESS;
    }
    return NEXT(clGetEventProfilingInfo)(event, what, bytes, value, given);
}

static void charge_read_back(void) {
    timings_simulation->now_ns += TRANSFER_NS + timings_simulation->model.read_back_ns;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t bytes, void *to, cl_uint wait_count, const cl_event *waits,
                           cl_event *event) {

    charge_read_back();
    return NEXT(clEnqueueReadBuffer)(queue, buffer, blocking, offset, bytes, to, wait_count, waits,
                                     event);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t bytes, cl_uint wait_count,
                         const cl_event *waits, cl_event *event, cl_int *code) {
    if (flags == CL_MAP_READ && strikes(AT_MAP_FOR_READING, code))
        return NULL;
    if (flags == CL_MAP_READ)
        charge_read_back();
    return NEXT(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, bytes, wait_count,
                                    waits, event, code);
}

#pragma GCC visibility pop
