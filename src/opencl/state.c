/* The device's side of state planes: two buffers for each stage, which match its two blocks on the
 * host. Plans with state are serial, so all of this goes through the first buffer set. */
#include <string.h>

#include "opencl/plan.h"

/* Follows the state in each buffer. A driver that has reset its device may answer a read with
 * anything, or leave the memory as it was, and the seal is then missing. */
static const uint8_t seal[PX_CL_WIDEST_ACCESS] = {0x5b, 0xc9, 0x12, 0xf4, 0x8e, 0x37, 0xd0, 0x6a,
                                                  0xa3, 0x2c, 0x71, 0xbd, 0x09, 0xe6, 0x4f, 0x98};

static pxl_status read_back(const PxClExecutor *executor, const PxClBuffer *buffer, size_t offset,
                            size_t bytes, uint8_t *to) {
    return px_cl_check(px_cl.EnqueueReadBuffer(executor->sets[0].queue, buffer->memory, CL_TRUE,
                                               offset, bytes, to, 0, NULL, NULL),
                       "reading the stages' state");
}

static pxl_status fetch(PxClExecutor *executor, uint32_t stage, PxStateStore *store) {
    if (store->home != PX_STATE_ON_DEVICE)
        return PXL_OK;
    store->home = PX_STATE_LOST; /* if a read fails, or never ends */
    const PxClBuffer *buffer = &executor->states[stage][store->latest];
    uint8_t *found = memset(executor->seal_found, 0, sizeof seal);
    PX_TRY(read_back(executor, buffer, 0, store->bytes, store->block[store->latest]));
    PX_TRY(read_back(executor, buffer, (size_t)buffer->bytes - sizeof seal, sizeof seal, found));
    if (memcmp(found, seal, sizeof seal) != 0)
        return px_fail(PXL_ERROR_DEVICE, "OpenCL: the device has lost the stages' state");
    store->home = PX_STATE_ON_HOST;
    return PXL_OK;
}

pxl_status px_cl_fetch_state(PxClExecutor *executor, PxMemory *memory) {
    for (uint32_t stage = 0; stage < PX_COUNT(memory->stores); stage++)
        PX_TRY(fetch(executor, stage, &memory->stores[stage]));
    return PXL_OK;
}

pxl_status px_cl_copy_state(PxClExecutor *executor, const PxPlane *plane, uint32_t first,
                            uint32_t end) {
    const PxStageState *state = plane->state;
    if (!plane->producer && state->store->home != PX_STATE_ON_DEVICE)
        return PXL_OK; /* it came from the host */
    const size_t start = (size_t)first * plane->row_bytes;
    return read_back(executor, &executor->states[state->stage][px_state_block(plane)],
                     plane->state_offset + start, (size_t)(end - first) * plane->row_bytes,
                     px_state_on_host(plane) + start);
}

pxl_status px_cl_reserve_state(const PxClPlan *plan) {
    PxClExecutor *executor = plan->executor;
    for (const PxStageState *state = plan->graph->states; state; state = state->next) {
        PxClBuffer *buffers = executor->states[state->stage];
        const bool grows =
            px_state_suits_device(state) && state->bytes + sizeof seal > buffers[1].bytes;
        if (grows || state->on_host)
            PX_TRY(fetch(executor, state->stage, state->store));
        for (uint32_t block = 0; grows && block < 2; block++) {
            const size_t capacity = state->store->capacity;
            PX_TRY(px_cl_grow(executor->device, &buffers[block], 0, capacity + sizeof seal));
            PX_CL_TRY(px_cl.EnqueueWriteBuffer(executor->sets[0].queue, buffers[block].memory,
                                               CL_TRUE, capacity, sizeof seal, seal, 0, NULL, NULL),
                      "an upload");
        }
    }
    return PXL_OK;
}

pxl_status px_cl_send_state(const PxClPlan *plan, PxClBufferSet *set) {
    for (const PxStageState *state = plan->graph->states; state; state = state->next) {
        const PxStateStore *store = state->store;
        if (px_state_suits_device(state) && store->home != PX_STATE_ON_DEVICE)
            PX_TRY(px_cl_move(set, PX_CL_IN,
                              plan->executor->states[state->stage][store->latest].memory, 0,
                              state->bytes, store->block[store->latest]));
    }
    return PXL_OK;
}
