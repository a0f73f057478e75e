/* Enqueues the work of a frame or a batch, and waits for it. */
#include <stdio.h>

#include "opencl/plan.h"
#include "plan/planner.h"

enum {
    MAX_GLOBAL_SIZE = 65536,
    /* Samples that one launch may read for each compute unit and MHz: some tens of milliseconds on
     * a small GPU. */
    READS_PER_UNIT_MHZ = 4096
};

typedef enum Phase { UPLOAD, KERNELS, READ_BACK } Phase;

static int32_t number_of(const PxClArgument *argument, const PxClPlace *place,
                         const uint32_t origin[2]) {
    switch (argument->kind) {
    case PX_CL_VALUE:
        return *(const int32_t *)argument->subject;
    case PX_CL_ORIGIN:
        return (int32_t)origin[argument->number];
    case PX_CL_BASE:
        return (int32_t)place->offset + argument->row * (int32_t)place->stride + argument->number;
    case PX_CL_STEP:
        return (int32_t)place->stride * argument->number;
    case PX_CL_PITCH:
        return (int32_t)place->pitch;
    default:
        return argument->number;
    }
}

static cl_mem buffer_of(const PxClPlan *plan, const PxClBufferSet *set, const PxPlane *plane) {
    const PxClPlace *place = &plan->places[plane->id];
    if (plane->role == PX_PLANE_CONSTANT)
        return plan->executor->tables.memory;
    if (plane->role == PX_PLANE_STATE)
        return plan->executor->states[plane->state->stage][px_state_block(plane)].memory;
    return px_cl_is_in_frames(plane) ? place->buffer : set->work[place->work].memory;
}

static pxl_status set_arguments(const PxClPlan *plan, const PxClBufferSet *set,
                                const PxClLaunch *launch, const uint32_t origin[2]) {
    cl_kernel kernel = launch->kernel.kernel;
    for (cl_uint i = 0; i < launch->argument_count; i++) {
        const PxClArgument *argument = &launch->arguments[i];
        const PxPlane *plane = argument->plane;
        cl_int code = CL_SUCCESS;
        if (argument->kind == PX_CL_TILE) {
            code = px_cl.SetKernelArg(kernel, i, px_cl_tile_bytes(argument, launch->local), NULL);
        } else if (argument->kind >= PX_CL_SOURCE) {
            cl_mem buffer = plane ? buffer_of(plan, set, plane) : plan->executor->tables.memory;
            code = px_cl.SetKernelArg(kernel, i, sizeof(cl_mem), (const void *)&buffer);
        } else {
            const cl_int number = number_of(argument, &plan->places[plane ? plane->id : 0], origin);
            code = px_cl.SetKernelArg(kernel, i, sizeof number, &number);
        }
        PX_CL_TRY(code, "setting an argument");
    }
    return PXL_OK;
}

static cl_event *timing_event(const PxClBufferSet *set, PxClLaunch *launch) {
    if (!set->in_hand.timing)
        return NULL;
    cl_event *event = &launch->events[launch->events[0] != NULL];
    if (*event)
        px_cl.ReleaseEvent(*event);
    *event = NULL;
    return event;
}

/* A long launch goes in pieces, between which a display that shares the GPU gets its turn. */
static pxl_status enqueue_pieces(const PxClPlan *plan, const PxClBufferSet *set,
                                 PxClLaunch *launch) {
    const PxClDeviceInfo *info = &plan->executor->device->info;
    /* A driver that chooses the local size can only pick a divisor of the global size, so that is
     * padded. */
    const bool chosen = launch->local[0] != 0;
    const size_t local[3] = {chosen ? launch->local[0] : 16, chosen ? launch->local[1] : 4, 1};
    const uint64_t budget = (uint64_t)PX_MAX(info->compute_units, 1U) *
                            PX_MAX(info->clock_mhz, 100U) * READS_PER_UNIT_MHZ;
    const uint64_t rows = budget / (launch->call_cost * set->in_hand.count);
    const size_t piece[2] = {MAX_GLOBAL_SIZE / local[0] * local[0],
                             px_round_up((size_t)PX_MIN(rows + 1, launch->items[1]), local[1])};
    uint32_t origin[2] = {0, 0};
    while (origin[1] < launch->items[1]) {
        size_t global[3] = {0, 0, set->in_hand.count};
        for (size_t axis = 0; axis < 2; axis++)
            global[axis] =
                PX_MIN(piece[axis], px_round_up(launch->items[axis] - origin[axis], local[axis]));
        if (origin[0] + origin[1] > 0)
            PX_CL_TRY(px_cl.Flush(set->queue), "a launch");
        PX_TRY(set_arguments(plan, set, launch, origin));
        PX_CL_TRY(px_cl.EnqueueNDRangeKernel(
                      set->queue, launch->kernel.kernel, plan->batch > 1 ? 3 : 2, NULL, global,
                      chosen ? local : NULL, 0, NULL, timing_event(set, launch)),
                  "a launch");
        launch->calls++;
        origin[0] += (uint32_t)piece[0];
        if (origin[0] >= launch->items[0]) {
            origin[0] = 0;
            origin[1] += (uint32_t)piece[1];
        }
    }
    return PXL_OK;
}

static pxl_status upload_tables(const PxClPlan *plan, PxClBufferSet *set, const PxNode *node) {
    for (uint32_t i = 0; i < PX_CL_NODE_TABLES; i++) {
        const PxTable table = px_cl_table(node, i);
        if (table.data && table.bytes > 0)
            PX_CL_TRY(px_cl.EnqueueWriteBuffer(set->queue, plan->executor->tables.memory, CL_FALSE,
                                               plan->table_offsets[node->id][i], table.bytes,
                                               table.data, 0, NULL, NULL),
                      "an upload");
    }
    return PXL_OK;
}

static pxl_status move_host_planes(const PxClPlan *plan, PxClBufferSet *set,
                                   const PxClLaunch *launch, PxClDirection direction) {
    for (uint32_t i = 0; plan->is_serial && i < launch->argument_count; i++) {
        const PxPlane *plane = launch->arguments[i].plane;
        if (launch->arguments[i].kind == (direction == PX_CL_IN ? PX_CL_SOURCE : PX_CL_TARGET) &&
            plane->role == PX_PLANE_HOST)
            PX_TRY(px_cl_move(set, direction, buffer_of(plan, set, plane), 0,
                              (size_t)plane->row_bytes * plane->height, plane->host));
    }
    return PXL_OK;
}

static pxl_status enqueue_launch(const PxClPlan *plan, PxClBufferSet *set, PxClLaunch *launch) {
    for (uint32_t m = 0; m < launch->member_count; m++) {
        const PxNode *node = launch->member[m].node;
        if (node->prepare || node->finish || node->after)
            PX_TRY(upload_tables(plan, set, node));
    }
    PX_TRY(move_host_planes(plan, set, launch, PX_CL_IN));
    if (enqueue_pieces(plan, set, launch) != PXL_OK)
        return px_fail_in(PXL_ERROR_DEVICE, launch->stage);
    return move_host_planes(plan, set, launch, PX_CL_OUT);
}

static pxl_status drain(const PxClBufferSet *set) {
    const cl_int code = set->last_read ? px_cl.WaitForEvents(1, &set->last_read) : CL_SUCCESS;
    PX_CL_TRY(px_cl.Finish(set->queue), "the device's work");
    return px_cl_check(code, "the device's work");
}

/* In a timed run, waits for the phase to end and adds its time. */
static pxl_status end_phase(PxClBufferSet *set, Phase phase) {
    if (!set->in_hand.timing)
        return PXL_OK;
    PX_TRY(drain(set));
    int64_t *const phases[] = {&set->in_hand.timing->upload_ns, &set->in_hand.timing->kernels_ns,
                               &set->in_hand.timing->readback_ns};
    const int64_t now = set->in_hand.now_ns();
    *phases[phase] += now - set->phase_start;
    set->phase_start = now;
    return PXL_OK;
}

static pxl_status prepare_set(PxClPlan *plan, PxClBufferSet *set) {
    PxClExecutor *executor = plan->executor;
    if (set->in_hand.timing && !set->has_timed_queue) {
        cl_command_queue timed = NULL;
        PX_TRY(px_cl_create_queue(executor->device, true, &timed));
        px_cl_release_queue(set->queue);
        set->queue = timed;
        set->has_timed_queue = true;
    }
    if (executor->plan_in_tables == plan->serial_number)
        return PXL_OK;
    for (const PxNode *node = plan->graph->nodes; node; node = node->next)
        PX_TRY(upload_tables(plan, set, node));
    for (const PxPlane *plane = plan->graph->planes; plane; plane = plane->next)
        if (plane->role == PX_PLANE_CONSTANT && plan->places[plane->id].stride != 0)
            PX_TRY(px_cl_send_constant(plan, set, plane));
    PX_TRY(drain(set)); /* the other set reads them too */
    executor->plan_in_tables = plan->serial_number;
    return PXL_OK;
}

/* The last pass is left running. Each earlier pass is waited for, because its hooks need its
 * results. */
static pxl_status enqueue_work(PxClPlan *plan, PxClBufferSet *set) {
    const PxClWork *work = &set->in_hand;
    PX_TRY(prepare_set(plan, set));
    set->phase_start = work->timing ? work->now_ns() : 0;
    px_graph_prepare(plan->graph, work->inputs);
    PX_TRY(px_cl_route(plan, set, PX_CL_IN));
    PX_TRY(px_cl_route(plan, set, PX_CL_OUT));
    PX_TRY(px_cl_mark_output(plan, set));
    PX_TRY(px_cl_send(plan, set, PX_CL_IN));
    PX_TRY(px_cl_send_state(plan, set));
    PX_TRY(end_phase(set, UPLOAD));
    for (PxClLaunch *launch = plan->launches, *end = launch + plan->launch_count; launch < end;
         launch++) {
        const uint32_t pass = px_cl_root(launch)->pass;
        PX_TRY(enqueue_launch(plan, set, launch));
        if (plan->is_serial && launch + 1 < end && px_cl_root(launch + 1)->pass != pass) {
            PX_TRY(drain(set));
            px_graph_finish(plan->graph, pass);
        }
    }
    PX_TRY(end_phase(set, KERNELS));
    PX_TRY(px_cl_send(plan, set, PX_CL_OUT));
    return px_cl_check(px_cl.Flush(set->queue), "a launch");
}

static pxl_status collect_times(PxClPlan *plan, const PxClWork *work) {
    pxl_status status = PXL_OK;
    for (PxClLaunch *launch = plan->launches; launch < plan->launches + plan->launch_count;
         launch++) {
        int64_t ns = 0;
        if (launch->events[0] && px_cl_time_events(launch->events[0], launch->events[1], &ns))
            status = PXL_ERROR_DEVICE;
        launch->events[0] = launch->events[1] = NULL;
        launch->time_ns += ns;
        work->timing->device_ns += ns;
        work->timing->kernel_bytes += launch->bytes * work->count;
    }
    return status;
}

/* Leaves nothing running that could touch the frames, and keeps the reason. */
static pxl_status abandon(PxClPlan *plan, PxClBufferSet *set, pxl_status status) {
    char reason[PX_REASON_BYTES];
    (void)snprintf(reason, sizeof reason, "%s", pxl_reason());
    (void)drain(set);
    (void)px_cl_deliver(plan, set, false);
    px_cl_give_back_frames(plan->executor->device, set);
    if (set->in_hand.timing)
        (void)collect_times(plan, &set->in_hand);
    return px_fail(status, "%s", reason);
}

pxl_status px_cl_start(PxClPlan *plan, uint32_t set, const PxClWork *work) {
    PxClBufferSet *own = &plan->executor->sets[set];
    own->in_hand = *work;
    const pxl_status status = enqueue_work(plan, own);
    return status == PXL_OK ? PXL_OK : abandon(plan, own, status);
}

static pxl_status complete_work(PxClPlan *plan, PxClBufferSet *set) {
    PX_TRY(drain(set));
    PX_TRY(px_cl_deliver(plan, set, true));
    px_cl_give_back_frames(plan->executor->device, set);
    if (px_cl_check_marks(plan, set) != PXL_OK) {
        px_state_lose_all(plan->graph->memory);
        return PXL_ERROR_DEVICE;
    }
    PX_TRY(end_phase(set, READ_BACK));
    px_graph_finish(plan->graph, px_cl_root(&plan->launches[plan->launch_count - 1])->pass);
    return set->in_hand.timing ? collect_times(plan, &set->in_hand) : PXL_OK;
}

pxl_status px_cl_wait(PxClPlan *plan, uint32_t set) {
    PxClBufferSet *own = &plan->executor->sets[set];
    const pxl_status status = complete_work(plan, own);
    return status == PXL_OK ? PXL_OK : abandon(plan, own, status);
}
