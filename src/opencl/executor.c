/* The life of an executor, and what it says about its plans. */
#include <stdlib.h>

#include "opencl/plan.h"

static pxl_status fill_defaults(const PxClDeviceInfo *info, PxClOptions *options) {
    const uint32_t pixels = options->item_pixels;
    if (pixels > PX_CL_MAX_ITEM_PIXELS || (pixels & (pixels - 1)) != 0 ||
        options->transfer > PXL_TRANSFER_IN_PLACE)
        return px_fail(PXL_ERROR_USAGE, "OpenCL: there is no such variant or kind of transfer");
    /* A compiler for a CPU spreads lean work-items over its vectors by itself. */
    if (pixels == 0) {
        options->quads = info->is_gpu && info->embedded_profile && !options->tiles;
        const bool is_wide = info->is_gpu && !info->embedded_profile;
        options->item_pixels = is_wide || options->quads ? PX_CL_MAX_ITEM_PIXELS : 1;
    }
    if (options->transfer == PXL_TRANSFER_DEFAULT)
        options->transfer = info->shares_memory ? PXL_TRANSFER_COPY : PXL_TRANSFER_MAPPED;
    if (options->transfer == PXL_TRANSFER_IN_PLACE && !info->shares_memory)
        options->transfer = PXL_TRANSFER_COPY;
    return PXL_OK;
}

static pxl_status set_up(PxClExecutor *executor, PxClOptions *options) {
    PX_TRY(px_cl_device_open(options->device, &executor->device));
    PX_TRY(fill_defaults(&executor->device->info, options));
    for (uint32_t i = 0; i < executor->set_count; i++)
        PX_TRY(px_cl_create_queue(executor->device, false, &executor->sets[i].queue));
    return PXL_OK;
}

pxl_status px_cl_executor_create(PxClOptions *options, uint32_t batch, uint32_t sets,
                                 uint32_t threads, PxClExecutor **created) {
    PxClExecutor *executor = calloc(1, sizeof *executor);
    if (!executor)
        return px_out_of_memory();
    executor->options = options;
    executor->batch = batch;
    executor->set_count = sets;
    executor->most_threads = threads;
    const pxl_status status = set_up(executor, options);
    if (status == PXL_OK)
        *created = executor;
    else
        px_cl_executor_destroy(executor);
    return status;
}

static void release_set(PxClDevice *device, PxClBufferSet *set) {
    if (set->queue) {
        px_cl.Finish(set->queue);
        (void)px_cl_deliver(NULL, set, false);
        px_cl_give_back_frames(device, set);
    }
    px_cl_release_queue(set->queue);
    for (PxClTransfer *transfer = set->transfers; transfer < set->transfers + 2; transfer++) {
        px_cl_release_buffer(&transfer->buffer.memory);
        if (!transfer->staging)
            free(transfer->staging_data);
        px_cl_host_free(transfer->staging);
    }
    for (size_t i = 0; i < PX_CL_WORK_BUFFERS; i++)
        px_cl_release_buffer(&set->work[i].memory);
}

void px_cl_executor_destroy(PxClExecutor *executor) {
    if (!executor)
        return;
    for (uint32_t i = 0; i < executor->set_count; i++)
        release_set(executor->device, &executor->sets[i]);
    px_cl_release_buffer(&executor->tables.memory);
    for (size_t i = 0; i < 2 * PX_COUNT(executor->states); i++)
        px_cl_release_buffer(&executor->states[i / 2][i % 2].memory);
    px_cl_device_close(executor->device);
    px_pool_destroy(executor->copiers);
    free(executor->body.data);
    free(executor->source.data);
    free(executor);
}

void px_cl_shield_outputs(PxClExecutor *executor) {
    executor->shields_outputs = true;
}

PxClDevice *px_cl_executor_device(const PxClExecutor *executor) {
    return executor->device;
}

bool px_cl_is_serial(const PxClPlan *plan) {
    return plan->is_serial;
}

uint32_t px_cl_batch(const PxClPlan *plan) {
    return plan->batch;
}

void px_cl_describe(const PxClPlan *plan, pxl_plan *description) {
    const PxClExecutor *executor = plan->executor;
    description->backend = PXL_BACKEND_OPENCL;
    description->passes = PX_MAX(description->passes, plan->graph->pass_count);
    description->threads = PX_MAX(description->threads, executor->copier_count);
    description->device = executor->device->info.name;
    description->transfer = executor->options->transfer;
    description->batch = plan->batch;
    description->device_bytes = px_cl_device_bytes(executor);
    description->upload_bytes = plan->layout[PX_CL_IN].used_bytes;
    description->readback_bytes = plan->layout[PX_CL_OUT].used_bytes;
    for (const PxClLaunch *launch = plan->launches; launch < plan->launches + plan->launch_count;
         launch++) {
        for (uint32_t i = 0; i < launch->argument_count; i++) {
            const PxClArgument *argument = &launch->arguments[i];
            if (argument->kind >= PX_CL_SOURCE && argument->plane &&
                argument->plane->role == PX_PLANE_HOST)
                *(argument->kind == PX_CL_SOURCE ? &description->upload_bytes
                                                 : &description->readback_bytes) +=
                    (uint64_t)argument->plane->row_bytes * argument->plane->height;
        }
    }
}

uint32_t px_cl_step_count(const PxClPlan *plan) {
    return plan->launch_count;
}

void px_cl_describe_step(const PxClPlan *plan, uint32_t index, pxl_step *step) {
    const PxClLaunch *launch = &plan->launches[index];
    *step = (pxl_step){.stage = launch->stage,
                       .kernel = launch->name,
                       .backend = PXL_BACKEND_OPENCL,
                       .width = px_cl_root(launch)->width,
                       .height = px_cl_root(launch)->height,
                       .calls = launch->calls,
                       .item_pixels = launch->member[0].pixels * launch->item_steps,
                       .tiled = launch->tiled,
                       .global_size = {launch->items[0], launch->items[1]},
                       .local_size = {launch->local[0], launch->local[1]},
                       .max_group = launch->kernel.max_group,
                       .group_multiple = launch->kernel.group_multiple,
                       .bytes = launch->bytes,
                       .time_ns = launch->time_ns,
                       .item_rows = px_cl_root(launch)->group * launch->item_calls,
                       .quads = launch->quads};
}

pxl_status px_cl_list_sources(PxClPlan *plan, FILE *to) {
    for (uint32_t i = 0; i < plan->launch_count; i++) {
        char function[160];
        PX_TRY(px_cl_write_source(plan, &plan->launches[i], function));
        (void)fprintf(to, "/* %s */\n%s\n", plan->launches[i].stage, plan->executor->source.data);
    }
    return PXL_OK;
}

void px_cl_reset_times(PxClPlan *plan) {
    for (uint32_t i = 0; i < plan->launch_count; i++)
        plan->launches[i].time_ns = 0;
}
