/* Measuring a device: bare kernels, and a plain copy. */
#include "opencl/bare_kernel.h"

#include <stdlib.h>

#include "base/maths.h"
#include "opencl/program.h"

struct PxClBareKernel {
    PxClDevice *device;
    PxClKernel kernel;
    cl_command_queue queue;
    cl_mem input, output;
    size_t output_bytes;
    cl_uint size[2];
};

static pxl_status set_up(PxClBareKernel *bare, const PxClBareSetup *setup) {
    PxClDevice *device = bare->device;
    PX_TRY(px_cl_kernel_acquire(device, setup->source, setup->name, &bare->kernel));
    PX_TRY(px_cl_create_queue(device, true, &bare->queue));
    PX_TRY(px_cl_create_buffer(device, 0, setup->input_bytes, NULL, &bare->input));
    PX_TRY(px_cl_create_buffer(device, 0, setup->output_bytes, NULL, &bare->output));
    PX_CL_TRY(px_cl.EnqueueWriteBuffer(bare->queue, bare->input, CL_TRUE, 0, setup->input_bytes,
                                       setup->input, 0, NULL, NULL),
              "an upload");
    const void *arguments[] = {&bare->input, &bare->output, &bare->size[0], &bare->size[1]};
    for (cl_uint i = 0; i < PX_COUNT(arguments); i++)
        PX_CL_TRY(px_cl.SetKernelArg(bare->kernel.kernel, i,
                                     i < 2 ? sizeof(cl_mem) : sizeof(cl_uint), arguments[i]),
                  "setting an argument");
    return PXL_OK;
}

pxl_status px_cl_bare_create(PxClDevice *device, const PxClBareSetup *setup,
                             PxClBareKernel **created) {
    *created = NULL;
    PxClBareKernel *bare = malloc(sizeof *bare);
    if (!bare)
        return px_out_of_memory();
    px_cl_device_retain(device);
    *bare = (PxClBareKernel){.device = device,
                             .output_bytes = setup->output_bytes,
                             .size = {setup->width, setup->height}};
    const pxl_status status = set_up(bare, setup);
    if (status == PXL_OK)
        *created = bare;
    else
        px_cl_bare_destroy(bare);
    return status;
}

void px_cl_bare_destroy(PxClBareKernel *bare) {
    if (!bare)
        return;
    px_cl_release_queue(bare->queue);
    px_cl_release_buffer(&bare->input);
    px_cl_release_buffer(&bare->output);
    px_cl_kernel_release(&bare->kernel);
    px_cl_device_close(bare->device);
    free(bare);
}

void px_cl_bare_limits(const PxClBareKernel *bare, uint32_t *max_group, uint32_t *group_multiple) {
    *max_group = bare->kernel.max_group;
    *group_multiple = bare->kernel.group_multiple;
}

pxl_status px_cl_bare_launch(PxClBareKernel *bare, const uint32_t local[2], uint32_t repeats,
                             int64_t *event_ns) {
    const size_t group[2] = {PX_MAX(local[0], 1U), PX_MAX(local[1], 1U)};
    const size_t global[2] = {px_round_up(bare->size[0], group[0]),
                              px_round_up(bare->size[1], group[1])};
    cl_event ends[2] = {NULL, NULL};
    cl_int code = CL_SUCCESS;
    for (uint32_t i = 0; i < repeats && code == CL_SUCCESS; i++)
        code = px_cl.EnqueueNDRangeKernel(bare->queue, bare->kernel.kernel, 2, NULL, global,
                                          local[0] ? group : NULL, 0, NULL,
                                          i == 0 || i + 1 == repeats ? &ends[i > 0] : NULL);
    *event_ns = 0;
    if (ends[0])
        PX_TRY(px_cl_time_events(ends[0], ends[1], event_ns));
    return px_cl_check(code, "a launch");
}

pxl_status px_cl_bare_write_output(PxClBareKernel *bare, const void *from) {
    PX_CL_TRY(px_cl.EnqueueWriteBuffer(bare->queue, bare->output, CL_TRUE, 0, bare->output_bytes,
                                       from, 0, NULL, NULL),
              "an upload");
    return px_cl_check(px_cl.Finish(bare->queue), "an upload");
}

pxl_status px_cl_bare_read_output(PxClBareKernel *bare, void *to) {
    return px_cl_check(px_cl.EnqueueReadBuffer(bare->queue, bare->output, CL_TRUE, 0,
                                               bare->output_bytes, to, 0, NULL, NULL),
                       "a read-back");
}

/* The copies go back and forth, so that both buffers have real pages. The fastest counts. */
static pxl_status time_copies(cl_command_queue queue, const cl_mem buffers[2], size_t bytes,
                              int64_t *fastest_ns) {
    enum { WARM_UPS = 2, COPIES = 7 };
    for (uint32_t i = 0; i < COPIES; i++) {
        cl_event event = NULL;
        int64_t ns = 0;
        PX_CL_TRY(px_cl.EnqueueCopyBuffer(queue, buffers[i % 2], buffers[1 - i % 2], 0, 0, bytes, 0,
                                          NULL, &event),
                  "a copy");
        PX_TRY(px_cl_time_events(event, NULL, &ns));
        *fastest_ns = i <= WARM_UPS ? ns : PX_MIN(*fastest_ns, ns);
    }
    return *fastest_ns > 0 ? PXL_OK
                           : px_fail(PXL_ERROR_DEVICE, "OpenCL: the device's events tell no time");
}

pxl_status px_cl_copy_bandwidth(PxClDevice *device, double *bytes_per_second) {
    const PxClDeviceInfo *info = &device->info;
    const uint64_t enough = (uint64_t)(info->shares_memory ? 64 : 512) << 20;
    const size_t bytes =
        (size_t)PX_MIN(PX_MIN(enough, info->max_buffer_bytes), info->memory_bytes / 16);
    cl_command_queue queue = NULL;
    cl_mem buffers[2] = {NULL, NULL};
    int64_t ns = 0;
    pxl_status status = px_cl_create_queue(device, true, &queue);
    for (size_t i = 0; i < 2 && status == PXL_OK; i++)
        status = px_cl_create_buffer(device, 0, bytes, NULL, &buffers[i]);
    if (status == PXL_OK)
        status = time_copies(queue, buffers, bytes, &ns);
    *bytes_per_second = status == PXL_OK ? 2e9 * (double)bytes / (double)ns : 0;
    px_cl_release_queue(queue);
    px_cl_release_buffer(&buffers[0]);
    px_cl_release_buffer(&buffers[1]);
    return status;
}
