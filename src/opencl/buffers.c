/* Where planes and tables lie, and the buffers that hold them. Buffers only ever grow. */
#include <stdlib.h>

#include "opencl/plan.h"

enum { ROW_ALIGNMENT = 64, MAX_COPIERS = 4 };

static void lay_out_frame(PxClFrameLayout *layout, const pxl_desc *desc) {
    for (uint32_t i = 0; i < PXL_MAX_PLANES; i++) {
        layout->offset[i] = layout->bytes;
        layout->row_bytes[i] = pxl_plane_row_bytes(desc, i);
        layout->rows[i] = pxl_plane_rows(desc, i);
        layout->bytes += layout->row_bytes[i] * layout->rows[i];
    }
}

static void lay_out_plane(PxClPlan *plan, const PxPlane *plane) {
    PxClPlace *place = &plan->places[plane->id];
    if (px_cl_is_in_frames(plane)) {
        PxClFrameLayout *layout = &plan->layout[plane->role == PX_PLANE_OUTPUT];
        if (!layout->plane[plane->index])
            layout->used_bytes += (size_t)plane->row_bytes * plane->height;
        layout->plane[plane->index] = plane;
        place->alignment = px_cl_alignment(layout->offset[plane->index] | plane->row_bytes |
                                           (plan->batch > 1 ? layout->bytes : 0));
        return;
    }
    if (place->stride != 0)
        return;
    const bool is_devices_own = plane->role == PX_PLANE_STREAMED || plane->role == PX_PLANE_WHOLE;
    place->stride =
        is_devices_own ? (uint32_t)px_round_up(plane->row_bytes, ROW_ALIGNMENT) : plane->row_bytes;
    place->pitch = is_devices_own ? place->stride * plane->height : 0;
    if (plane->role == PX_PLANE_STATE)
        place->offset = plane->state_offset;
    if (plane->role == PX_PLANE_CONSTANT) {
        /* It starts at a whole number of rows, as a copy of a rectangle needs. */
        const uint64_t unit = (uint64_t)place->stride * PX_CL_WIDEST_ACCESS;
        const uint64_t offset = (plan->table_bytes + unit - 1) / unit * unit;
        place->offset = (uint32_t)offset;
        plan->table_bytes =
            offset + (plane->height + PX_CL_WIDEST_ACCESS - 1) / PX_CL_WIDEST_ACCESS * unit;
    }
    place->alignment = px_cl_alignment(place->stride);
}

PxTable px_cl_table(const PxNode *node, uint32_t index) {
    if (index < PX_NODE_TABLES)
        return node->table[index];
    const uint32_t port = index - PX_NODE_TABLES;
    const int32_t *rows = port < node->input_count ? node->in[port].first_rows : NULL;
    return (PxTable){rows, rows ? px_node_calls(node) * sizeof *rows : 0};
}

void px_cl_lay_out(PxClPlan *plan) {
    lay_out_frame(&plan->layout[PX_CL_IN], &plan->graph->input);
    lay_out_frame(&plan->layout[PX_CL_OUT], &plan->graph->output);
    plan->table_bytes = PX_CL_WIDEST_ACCESS; /* a buffer cannot be empty */
    for (const PxNode *node = plan->graph->nodes; node; node = node->next) {
        for (uint32_t i = 0; i < node->input_count; i++)
            lay_out_plane(plan, node->in[i].view.plane);
        for (uint32_t i = 0; i < node->output_count; i++)
            if (px_cl_is_used(node, i))
                lay_out_plane(plan, node->out[i]);
        for (uint32_t i = 0; i < PX_CL_NODE_TABLES; i++) {
            plan->table_offsets[node->id][i] = (uint32_t)plan->table_bytes;
            plan->table_bytes += px_round_up(px_cl_table(node, i).bytes, PX_CL_WIDEST_ACCESS);
        }
    }
}

static const PxPlane *work_plane(const PxClArgument *argument) {
    const bool is_buffer = argument->kind == PX_CL_SOURCE || argument->kind == PX_CL_TARGET;
    const PxPlane *plane = argument->plane;
    if (!is_buffer || px_cl_is_in_frames(plane))
        return NULL;
    return plane->role == PX_PLANE_CONSTANT || plane->role == PX_PLANE_STATE ? NULL : plane;
}

typedef struct Pool {
    uint64_t bytes[PX_CL_WORK_BUFFERS];
    uint32_t free_from[PX_CL_WORK_BUFFERS]; /* a launch */
} Pool;

static pxl_status take_work_buffer(PxClPlan *plan, Pool *pool, const PxPlane *plane, uint32_t at) {
    PxClPlace *place = &plan->places[plane->id];
    for (place->work = 0; place->work < PX_CL_WORK_BUFFERS; place->work++) {
        if (pool->free_from[place->work] > at)
            continue;
        const uint64_t bytes = (uint64_t)place->stride * plane->height * plan->batch;
        pool->bytes[place->work] = PX_MAX(pool->bytes[place->work], bytes);
        pool->free_from[place->work] = place->last_launch + 1;
        return PXL_OK;
    }
    return px_fail(PXL_ERROR_LIMIT, "OpenCL: these stages are past the limit of %d planes at once",
                   PX_CL_WORK_BUFFERS);
}

/* A plane holds a buffer from the first launch that touches it to the last. */
static pxl_status share_work_buffers(PxClPlan *plan, Pool *pool) {
    for (uint32_t at = 0; at < plan->launch_count; at++) {
        for (uint32_t i = 0; i < plan->launches[at].argument_count; i++) {
            const PxPlane *plane = work_plane(&plan->launches[at].arguments[i]);
            if (plane) {
                plan->places[plane->id].last_launch = at;
                plan->places[plane->id].work = PX_CL_WORK_BUFFERS;
            }
        }
    }
    for (uint32_t at = 0; at < plan->launch_count; at++) {
        for (uint32_t i = 0; i < plan->launches[at].argument_count; i++) {
            const PxPlane *plane = work_plane(&plan->launches[at].arguments[i]);
            if (plane && plan->places[plane->id].work == PX_CL_WORK_BUFFERS)
                PX_TRY(take_work_buffer(plan, pool, plane, at));
        }
    }
    return PXL_OK;
}

pxl_status px_cl_grow(PxClDevice *device, PxClBuffer *buffer, cl_mem_flags flags, uint64_t bytes) {
    if (bytes <= buffer->bytes)
        return PXL_OK;
    cl_mem larger = NULL;
    PX_TRY(px_cl_create_buffer(device, flags, bytes, NULL, &larger));
    px_cl_release_buffer(&buffer->memory);
    *buffer = (PxClBuffer){larger, bytes};
    return PXL_OK;
}

static pxl_status grow_ordinary_staging(PxClTransfer *transfer, size_t bytes) {
    uint8_t *larger = malloc(bytes);
    if (!larger)
        return px_out_of_memory();
    free(transfer->staging_data);
    transfer->staging_data = larger;
    transfer->staging_bytes = bytes;
    return PXL_OK;
}

static pxl_status reserve_transfer(const PxClPlan *plan, PxClTransfer *transfer,
                                   PxClDirection direction) {
    const PxClFrameLayout *layout = &plan->layout[direction];
    PxClDevice *device = plan->executor->device;
    const bool mapped = plan->executor->options->transfer == PXL_TRANSFER_MAPPED;
    const bool shared = device->info.shares_memory;
    const uint64_t bytes = (uint64_t)layout->bytes * plan->batch;
    if (layout->used_bytes == 0)
        return PXL_OK;
    PX_TRY(
        px_cl_grow(device, &transfer->buffer, mapped && shared ? CL_MEM_ALLOC_HOST_PTR : 0, bytes));
    if (!px_cl_stages(plan->executor, direction) || bytes <= transfer->staging_bytes)
        return PXL_OK;
    if (!mapped)
        return grow_ordinary_staging(transfer, (size_t)bytes);
    PxClHostMemory *larger = NULL;
    PX_TRY(px_cl_host_alloc(device, (size_t)bytes, &larger, &transfer->staging_data));
    px_cl_host_free(transfer->staging);
    transfer->staging = larger;
    transfer->staging_bytes = bytes;
    return PXL_OK;
}

static pxl_status start_copiers(const PxClPlan *plan) {
    PxClExecutor *executor = plan->executor;
    const size_t bytes = PX_MAX(plan->layout[PX_CL_IN].bytes, plan->layout[PX_CL_OUT].bytes);
    const uint32_t most = PX_MIN(executor->most_threads, (uint32_t)MAX_COPIERS);
    const uint32_t count = (uint32_t)PX_MIN(bytes * plan->batch / PX_CL_BYTES_PER_COPIER, most);
    if (executor->copiers || count < 2 || !executor->sets[0].transfers[PX_CL_IN].staging)
        return PXL_OK;
    PX_TRY(px_pool_create(count, &executor->copiers));
    executor->copier_count = count;
    return PXL_OK;
}

pxl_status px_cl_reserve(PxClPlan *plan) {
    PxClExecutor *executor = plan->executor;
    Pool pool = {0};
    PX_TRY(share_work_buffers(plan, &pool));
    executor->plan_in_tables = 0;
    PX_TRY(px_cl_grow(executor->device, &executor->tables, CL_MEM_READ_ONLY, plan->table_bytes));
    for (uint32_t i = 0; i < (plan->is_serial ? 1 : executor->set_count); i++) {
        PxClBufferSet *set = &executor->sets[i];
        for (PxClDirection way = PX_CL_IN; way <= PX_CL_OUT; way++)
            PX_TRY(reserve_transfer(plan, &set->transfers[way], way));
        for (size_t work = 0; work < PX_CL_WORK_BUFFERS; work++)
            PX_TRY(px_cl_grow(executor->device, &set->work[work], 0, pool.bytes[work]));
    }
    PX_TRY(px_cl_reserve_state(plan));
    return start_copiers(plan);
}

uint64_t px_cl_device_bytes(const PxClExecutor *executor) {
    uint64_t bytes = executor->tables.bytes;
    for (size_t stage = 0; stage < PX_COUNT(executor->states); stage++)
        bytes += executor->states[stage][0].bytes + executor->states[stage][1].bytes;
    for (const PxClBufferSet *set = executor->sets; set < executor->sets + executor->set_count;
         set++) {
        bytes += set->transfers[PX_CL_IN].buffer.bytes + set->transfers[PX_CL_OUT].buffer.bytes;
        for (size_t i = 0; i < PX_CL_WORK_BUFFERS; i++)
            bytes += set->work[i].bytes;
    }
    return bytes;
}
