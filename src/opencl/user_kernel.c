#include "opencl/user_kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "opencl/context.h"

struct PxClUserKernel {
    PxClDevice *device;
    cl_program program;
    cl_kernel kernel;
    cl_command_queue queue;
    cl_mem buffers[PXL_MAX_KERNEL_ARGUMENTS];
};

/* Drivers give all of the log or none of it. */
static void copy_log(const PxClUserKernel *user, const PxClUserSource *source) {
    cl_device_id id = user->device->id;
    size_t bytes = 0;
    px_cl.GetProgramBuildInfo(user->program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(1, bytes + 1);
    if (!log)
        return;
    px_cl.GetProgramBuildInfo(user->program, id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    (void)snprintf(source->log, source->log_bytes, "%s", log + strspn(log, " \r\n"));
    free(log);
}

static pxl_status build(PxClUserKernel *user, const PxClUserSource *source) {
    const char *text = source->text;
    cl_int code = CL_SUCCESS;
    user->program = px_cl.CreateProgramWithSource(user->device->context, 1, &text, NULL, &code);
    PX_CL_TRY(code, "loading the source");
    code = px_cl.BuildProgram(user->program, 1, &user->device->id, source->options, NULL, NULL);
    if (source->log)
        copy_log(user, source);
    if (code == CL_INVALID_BUILD_OPTIONS)
        return px_fail(PXL_ERROR_USAGE, "the compiler refuses the build options '%s'",
                       source->options);
    if (code == CL_BUILD_PROGRAM_FAILURE)
        return px_fail(PXL_ERROR_DATA, "the source does not build");
    return px_cl_check(code, "the build");
}

static pxl_status check_created(cl_int code) {
    if (code == CL_OUT_OF_RESOURCES)
        return px_fail(PXL_ERROR_LIMIT, "the kernel builds, but is too large for the device");
    return px_cl_check(code, "creating the kernel");
}

/* Gives the names of the program's kernels as a list for people, cut to fit. */
static pxl_status list_kernels(cl_program program, char names[PX_CL_NAME_BYTES], cl_uint *count) {
    names[0] = '\0';
    PX_TRY(check_created(px_cl.CreateKernelsInProgram(program, 0, NULL, count)));
    if (*count == 0)
        return px_fail(PXL_ERROR_DATA, "the source has no __kernel function");
    cl_kernel *kernels = (cl_kernel *)calloc(*count, sizeof(cl_kernel));
    if (!kernels)
        return px_out_of_memory();
    const cl_int code = px_cl.CreateKernelsInProgram(program, *count, kernels, NULL);
    for (cl_uint i = 0; code == CL_SUCCESS && i < *count; i++) {
        char name[PX_CL_NAME_BYTES] = "";
        const size_t used = strlen(names);
        px_cl.GetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
        if (snprintf(names + used, PX_CL_NAME_BYTES - used, "%s%s", i > 0 ? ", " : "", name) >=
            (int)(PX_CL_NAME_BYTES - used))
            memcpy(names + PX_CL_NAME_BYTES - sizeof "...", "...", sizeof "...");
        px_cl.ReleaseKernel(kernels[i]);
    }
    free((void *)kernels);
    return check_created(code);
}

static pxl_status choose_kernel(PxClUserKernel *user, const char *name, PxClKernelFacts *facts) {
    char names[PX_CL_NAME_BYTES];
    cl_uint count = 0;
    if (!name) {
        PX_TRY(list_kernels(user->program, names, &count));
        if (count > 1)
            return px_fail(PXL_ERROR_USAGE, "the source has %u kernels, so name one: %s", count,
                           names);
        name = names;
    }
    (void)snprintf(facts->name, sizeof facts->name, "%s", name);
    cl_int code = CL_SUCCESS;
    user->kernel = px_cl.CreateKernel(user->program, name, &code);
    if (code != CL_INVALID_KERNEL_NAME)
        return check_created(code);
    PX_TRY(list_kernels(user->program, names, &count));
    return px_fail(PXL_ERROR_USAGE, "there is no kernel '%s'; the source has %s", facts->name,
                   names);
}

static uint32_t at_least_one(size_t value) {
    return (uint32_t)PX_MIN(PX_MAX(value, 1U), (size_t)INT32_MAX);
}

static pxl_status describe(const PxClUserKernel *user, PxClKernelFacts *facts) {
    cl_device_id id = user->device->id;
    size_t most = 1, multiple = 1, required[3] = {0}, sides[16] = {1, 1, 1};
    cl_ulong local_bytes = 0;
    px_cl.GetKernelWorkGroupInfo(user->kernel, id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most,
                                 NULL);
    px_cl.GetKernelWorkGroupInfo(user->kernel, id, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                                 sizeof multiple, &multiple, NULL);
    px_cl.GetKernelWorkGroupInfo(user->kernel, id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                 sizeof required, required, NULL);
    px_cl.GetKernelWorkGroupInfo(user->kernel, id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                                 &local_bytes, NULL);
    px_cl.GetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
    facts->max_group = at_least_one(most);
    facts->group_multiple = at_least_one(multiple);
    facts->local_bytes = local_bytes;
    for (size_t axis = 0; axis < 3; axis++) {
        facts->max_local[axis] = at_least_one(sides[axis]);
        facts->required[axis] = required[0] > 0 ? at_least_one(required[axis]) : 0;
    }
    return px_cl_check(px_cl.GetKernelInfo(user->kernel, CL_KERNEL_NUM_ARGS, sizeof(cl_uint),
                                           &facts->argument_count, NULL),
                       "counting the arguments");
}

static pxl_status set_up(PxClUserKernel *user, const PxClUserSource *source,
                         PxClKernelFacts *facts) {
    PX_TRY(build(user, source));
    PX_TRY(choose_kernel(user, source->name, facts));
    PX_TRY(describe(user, facts));
    return px_cl_create_queue(user->device, true, &user->queue);
}

pxl_status px_cl_user_create(PxClDevice *device, const PxClUserSource *source,
                             PxClKernelFacts *facts, PxClUserKernel **created) {
    *created = NULL;
    PxClUserKernel *user = calloc(1, sizeof *user);
    if (!user)
        return px_out_of_memory();
    px_cl_device_retain(device);
    user->device = device;
    const pxl_status status = set_up(user, source, facts);
    if (status == PXL_OK)
        *created = user;
    else
        px_cl_user_destroy(user);
    return status;
}

void px_cl_user_destroy(PxClUserKernel *user) {
    if (!user)
        return;
    px_cl_release_queue(user->queue);
    for (size_t i = 0; i < PX_COUNT(user->buffers); i++)
        px_cl_release_buffer(&user->buffers[i]);
    if (user->kernel)
        px_cl.ReleaseKernel(user->kernel);
    if (user->program)
        px_cl.ReleaseProgram(user->program);
    px_cl_device_close(user->device);
    free(user);
}

pxl_status px_cl_user_set_value(PxClUserKernel *user, uint32_t index, const void *value,
                                size_t bytes) {
    const cl_int code = px_cl.SetKernelArg(user->kernel, index, bytes, value);
    if (code == CL_INVALID_ARG_SIZE || code == CL_INVALID_ARG_VALUE ||
        code == CL_INVALID_MEM_OBJECT || code == CL_INVALID_SAMPLER)
        return px_fail(PXL_ERROR_USAGE, "the kernel takes something else there (%d)", code);
    return px_cl_check(code, "setting it");
}

pxl_status px_cl_user_set_buffer(PxClUserKernel *user, uint32_t index, size_t bytes) {
    PX_TRY(px_cl_create_buffer(user->device, 0, bytes, NULL, &user->buffers[index]));
    return px_cl_user_set_value(user, index, (const void *)&user->buffers[index], sizeof(cl_mem));
}

pxl_status px_cl_user_write(PxClUserKernel *user, uint32_t index, const void *from, size_t bytes) {
    PX_CL_TRY(px_cl.EnqueueWriteBuffer(user->queue, user->buffers[index], CL_TRUE, 0, bytes, from,
                                       0, NULL, NULL),
              "an upload");
    return px_cl_check(px_cl.Finish(user->queue), "an upload");
}

pxl_status px_cl_user_read(PxClUserKernel *user, uint32_t index, void *to, size_t bytes) {
    return px_cl_check(px_cl.EnqueueReadBuffer(user->queue, user->buffers[index], CL_TRUE, 0, bytes,
                                               to, 0, NULL, NULL),
                       "a read-back");
}

pxl_status px_cl_user_launch(PxClUserKernel *user, const uint32_t global[3],
                             const uint32_t local[3], uint32_t repeats, int64_t *event_ns) {
    const cl_uint dimensions = 1U + (global[1] > 0) + (global[2] > 0);
    size_t group[3], range[3];
    for (size_t axis = 0; axis < 3; axis++) {
        group[axis] = PX_MAX(local[axis], 1U);
        range[axis] = px_round_up(PX_MAX(global[axis], 1U), group[axis]);
    }
    cl_event ends[2] = {NULL, NULL};
    cl_int code = CL_SUCCESS;
    for (uint32_t i = 0; i < repeats && code == CL_SUCCESS; i++)
        code = px_cl.EnqueueNDRangeKernel(user->queue, user->kernel, dimensions, NULL, range,
                                          local[0] ? group : NULL, 0, NULL,
                                          i == 0 || i + 1 == repeats ? &ends[i > 0] : NULL);
    *event_ns = 0;
    if (ends[0] && px_cl_time_events(ends[0], ends[1], event_ns) != PXL_OK)
        return px_fail_in(PXL_ERROR_DEVICE, "it failed on the device");
    if (code == CL_INVALID_GLOBAL_WORK_SIZE)
        return px_fail(PXL_ERROR_LIMIT, "the global size is too large for the device");
    return px_cl_check(code, "a launch") == PXL_OK ? PXL_OK : PXL_ERROR_LIMIT;
}
