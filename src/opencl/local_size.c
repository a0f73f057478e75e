/* The local size of a launch, within the limits of its kernel and of the device. */
#include "opencl/plan.h"

/* Drivers keep some local memory for themselves; they are allowed a sixteenth. */
static size_t tile_limit(const PxClDeviceInfo *info) {
    return info->local_bytes - info->local_bytes / 16;
}

size_t px_cl_tile_bytes(const PxClArgument *tile, const uint32_t local[2]) {
    const PxPort *port = tile->subject;
    return ((size_t)local[0] * (size_t)tile->number +
            (size_t)(port->left + port->right) * port->view.sample_bytes) *
           ((size_t)(local[1] - 1) * (size_t)port->step + port->taps);
}

static size_t all_tile_bytes(const PxClLaunch *launch, const uint32_t local[2]) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < launch->argument_count; i++)
        if (launch->arguments[i].kind == PX_CL_TILE)
            bytes += px_cl_tile_bytes(&launch->arguments[i], local);
    return bytes;
}

static uint32_t power_of_two_within(uint32_t limit) {
    return 1U << (31 - __builtin_clz(limit));
}

/* Wide enough that neighbouring work-items share cache lines. */
static void choose_default(const PxClDeviceInfo *info, const PxClLaunch *launch,
                           uint32_t local[2]) {
    const uint32_t wanted = info->is_gpu && !info->embedded_profile ? 128 : 64;
    const uint32_t group = power_of_two_within(PX_MIN(wanted, launch->kernel.max_group));
    local[0] = power_of_two_within(PX_MIN(PX_MIN(wanted / 4, group), info->max_local[0]));
    while (info->is_gpu && local[0] / 2 >= launch->items[0])
        local[0] /= 2;
    local[1] = PX_MIN(group / local[0], info->max_local[1]);
    while (local[0] * local[1] > 1 && all_tile_bytes(launch, local) > tile_limit(info))
        local[local[1] >= local[0]] /= 2;
}

pxl_status px_cl_choose_local_size(const PxClPlan *plan, PxClLaunch *launch, PxClLocalSize asked) {
    const PxClDeviceInfo *info = &plan->executor->device->info;
    if (asked.x == PX_CL_DRIVERS_SIZE && !launch->tiled) {
        launch->local[0] = launch->local[1] = 0;
        return PXL_OK;
    }
    uint32_t local[2] = {asked.x, PX_MAX(asked.y, 1U)};
    const bool named = asked.x != 0 && asked.x != PX_CL_DRIVERS_SIZE;
    if (!named)
        choose_default(info, launch, local);
    if (local[0] * local[1] > launch->kernel.max_group)
        return px_fail(PXL_ERROR_USAGE,
                       "local size %ux%u is past the limit of %u work-items for kernel %s; name a "
                       "smaller one",
                       local[0], local[1], launch->kernel.max_group, launch->name);
    if (local[0] > info->max_local[0] || local[1] > info->max_local[1])
        return px_fail(PXL_ERROR_USAGE, "local size %ux%u is past the device's limit of %ux%u",
                       local[0], local[1], info->max_local[0], info->max_local[1]);
    if (all_tile_bytes(launch, local) > tile_limit(info))
        return px_fail(named ? PXL_ERROR_USAGE : PXL_ERROR_UNAVAILABLE,
                       "at local size %ux%u the tiles of kernel %s are past the limit of %zu bytes",
                       local[0], local[1], launch->name, tile_limit(info));
    launch->local[0] = local[0];
    launch->local[1] = local[1];
    return PXL_OK;
}

pxl_status px_cl_set_local_size(PxClPlan *plan, uint32_t kernel, PxClLocalSize size) {
    return px_cl_choose_local_size(plan, &plan->launches[kernel],
                                   size.x != 0 ? size : plan->executor->options->local);
}
