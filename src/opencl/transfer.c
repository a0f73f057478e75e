/* Frames to the device and back, by one of five routes:
 *   direct   the driver copies them, without the CPU if they are in fast memory
 *   staged   through memory of the set's own: fast where memory is not shared, or as a shield
 *   mapped   through a mapping of the set's buffer, where memory is shared
 *   shared   none: they are in fast memory that the device shares
 *   wrapped  none: the caller's own memory is lent to the device for this frame */
#include <string.h>

#include "base/copy_past_cache.h"
#include "opencl/plan.h"

static const char *const actions[] = {"an upload", "a read-back"};

static const pxl_frame *frames_of(const PxClBufferSet *set, PxClDirection direction) {
    return direction == PX_CL_IN ? set->in_hand.inputs : set->in_hand.outputs;
}

/* A read can fail after it was queued, which shows only in its event. The last read's event is kept
 * to check the whole queue. */
static cl_event *event_for(PxClBufferSet *set) {
    if (set->last_read)
        px_cl.ReleaseEvent(set->last_read);
    set->last_read = NULL;
    return &set->last_read;
}

pxl_status px_cl_move(PxClBufferSet *set, PxClDirection direction, cl_mem buffer, size_t offset,
                      size_t bytes, void *host) {
    return px_cl_check(direction == PX_CL_IN
                           ? px_cl.EnqueueWriteBuffer(set->queue, buffer, CL_FALSE, offset, bytes,
                                                      host, 0, NULL, NULL)
                           : px_cl.EnqueueReadBuffer(set->queue, buffer, CL_FALSE, offset, bytes,
                                                     host, 0, NULL, event_for(set)),
                       actions[direction]);
}

static pxl_status move_plane(PxClBufferSet *set, PxClDirection direction, cl_mem buffer,
                             size_t offset, size_t row_bytes, size_t rows, uint8_t *host,
                             ptrdiff_t stride) {
    if (stride == (ptrdiff_t)row_bytes || rows == 1)
        return px_cl_move(set, direction, buffer, offset, row_bytes * rows, host);
    if (stride < (ptrdiff_t)row_bytes) {
        for (size_t y = 0; y < rows; y++)
            PX_TRY(px_cl_move(set, direction, buffer, offset + y * row_bytes, row_bytes,
                              host + (ptrdiff_t)y * stride));
        return PXL_OK;
    }
    const size_t there[3] = {offset % row_bytes, offset / row_bytes, 0}, here[3] = {0};
    const size_t region[3] = {row_bytes, rows, 1};
    return px_cl_check(direction == PX_CL_IN
                           ? px_cl.EnqueueWriteBufferRect(set->queue, buffer, CL_FALSE, there, here,
                                                          region, row_bytes, 0, (size_t)stride, 0,
                                                          host, 0, NULL, NULL)
                           : px_cl.EnqueueReadBufferRect(set->queue, buffer, CL_FALSE, there, here,
                                                         region, row_bytes, 0, (size_t)stride, 0,
                                                         host, 0, NULL, event_for(set)),
                       actions[direction]);
}

pxl_status px_cl_send_constant(const PxClPlan *plan, PxClBufferSet *set, const PxPlane *plane) {
    return move_plane(set, PX_CL_IN, plan->executor->tables.memory, plan->places[plane->id].offset,
                      plane->row_bytes, plane->height, plane->host, plane->constant_stride);
}

/* Whether the frames lie on the host as they do on the device. */
static bool are_one_block(const PxClFrameLayout *layout, const pxl_frame *frames, uint32_t count) {
    for (uint32_t frame = 0; frame < count; frame++)
        for (uint32_t i = 0; i < PXL_MAX_PLANES && layout->rows[i] > 0; i++)
            if (frames[frame].stride[i] != (ptrdiff_t)layout->row_bytes[i] ||
                (uintptr_t)frames[frame].data[i] - (uintptr_t)frames[0].data[0] !=
                    frame * layout->bytes + layout->offset[i])
                return false;
    return true;
}

/* One transfer takes a block of frames, unused input planes and all. */
static pxl_status move_block(const PxClFrameLayout *layout, PxClBufferSet *set,
                             PxClDirection direction, cl_mem buffer, uint8_t *host) {
    if (set->in_hand.count > 1 || layout->used_bytes == layout->bytes)
        return px_cl_move(set, direction, buffer, 0, set->in_hand.count * layout->bytes, host);
    for (uint32_t i = 0; i < PXL_MAX_PLANES; i++)
        if (layout->plane[i])
            PX_TRY(px_cl_move(set, direction, buffer, layout->offset[i],
                              layout->row_bytes[i] * layout->rows[i], host + layout->offset[i]));
    return PXL_OK;
}

static pxl_status move_frames(const PxClFrameLayout *layout, PxClBufferSet *set,
                              PxClDirection direction) {
    const pxl_frame *frames = frames_of(set, direction);
    if (are_one_block(layout, frames, set->in_hand.count))
        return move_block(layout, set, direction, set->transfers[direction].buffer.memory,
                          frames[0].data[0]);
    for (uint32_t frame = 0; frame < set->in_hand.count; frame++)
        for (uint32_t i = 0; i < PXL_MAX_PLANES; i++)
            if (layout->plane[i])
                PX_TRY(move_plane(set, direction, set->transfers[direction].buffer.memory,
                                  frame * layout->bytes + layout->offset[i], layout->row_bytes[i],
                                  layout->rows[i], frames[frame].data[i], frames[frame].stride[i]));
    return PXL_OK;
}

/* Between the caller's frames and a block that is laid out as on the device. */
typedef struct Copy {
    const PxClFrameLayout *layout;
    const pxl_frame *frames;
    uint32_t count, parts;
    PxClDirection direction;
    uint8_t *block;
    bool shared; /* the device works in the host's memory, and may see its caches */
} Copy;

static void copy_plane(const Copy *copy, uint32_t frame, uint32_t plane, uint32_t part) {
    const PxClFrameLayout *layout = copy->layout;
    const size_t row_bytes = layout->row_bytes[plane];
    const ptrdiff_t stride = copy->frames[frame].stride[plane];
    const size_t first = layout->rows[plane] * part / copy->parts;
    const size_t end = layout->rows[plane] * (part + 1) / copy->parts;
    const size_t at_once = stride == (ptrdiff_t)row_bytes ? end - first : 1;
    for (size_t y = first; y < end; y += at_once) {
        uint8_t *own = copy->frames[frame].data[plane] + (ptrdiff_t)y * stride;
        uint8_t *other =
            copy->block + frame * layout->bytes + layout->offset[plane] + y * row_bytes;
        if (copy->direction == PX_CL_OUT)
            memcpy(own, other, at_once * row_bytes);
        else if (copy->shared)
            memcpy(other, own, at_once * row_bytes);
        else
            px_copy_past_cache(other, own, at_once * row_bytes);
    }
}

static void copy_part(void *context, uint32_t part) {
    const Copy *copy = context;
    for (uint32_t frame = 0; frame < copy->count; frame++)
        for (uint32_t plane = 0; plane < PXL_MAX_PLANES; plane++)
            if (copy->layout->plane[plane])
                copy_plane(copy, frame, plane, part);
}

static void copy_frames(const PxClPlan *plan, const PxClBufferSet *set, PxClDirection direction,
                        uint8_t *block) {
    const PxClFrameLayout *layout = &plan->layout[direction];
    const size_t shares = layout->used_bytes * set->in_hand.count / PX_CL_BYTES_PER_COPIER;
    Copy copy = {layout, frames_of(set, direction), set->in_hand.count,
                 (uint32_t)PX_MAX(PX_MIN(shares, plan->executor->copier_count), 1U), direction};
    copy.block = block;
    copy.shared = plan->executor->device->info.shares_memory;
    if (copy.parts > 1)
        px_pool_run(plan->executor->copiers, copy_part, &copy, copy.parts);
    else
        copy_part(&copy, 0);
}

/* A driver may write back all of a lent output, so it must have no padding. */
static bool can_lend(const PxClPlan *plan, PxClDirection direction, const pxl_frame *frame) {
    const PxClFrameLayout *layout = &plan->layout[direction];
    for (uint32_t i = 0; i < PXL_MAX_PLANES; i++) {
        const ptrdiff_t stride = frame->stride[i];
        if (layout->plane[i] &&
            ((uintptr_t)frame->data[i] % PX_CL_HOST_ALIGNMENT != 0 || stride <= 0 ||
             (uint64_t)stride * layout->rows[i] > INT32_MAX ||
             (size_t)stride % plan->places[layout->plane[i]->id].alignment != 0 ||
             (direction == PX_CL_OUT && (size_t)stride != layout->row_bytes[i])))
            return false;
    }
    return true;
}

static size_t lent_bytes(const PxClFrameLayout *layout, const pxl_frame *frame, uint32_t plane) {
    return (layout->rows[plane] - 1) * (size_t)frame->stride[plane] + layout->row_bytes[plane];
}

static void choose_route(const PxClPlan *plan, PxClBufferSet *set, PxClDirection direction) {
    PxClDevice *device = plan->executor->device;
    const PxClFrameLayout *layout = &plan->layout[direction];
    const pxl_transfer way = plan->executor->options->transfer;
    const pxl_frame *frames = frames_of(set, direction);
    const uint32_t count = set->in_hand.count;
    const bool shared = device->info.shares_memory;
    PxClTransfer *transfer = &set->transfers[direction];
    const bool fast = are_one_block(layout, frames, count) &&
                      px_cl_host_holds(device, frames[0].data[0], count * layout->bytes);
    if (fast && layout->used_bytes > 0)
        transfer->window = px_cl_window_take(device, frames[0].data[0], count * layout->bytes);
    transfer->in_use = transfer->window ? transfer->window->buffer : transfer->buffer.memory;
    /* Fast memory that is lent could overlap a window. */
    if (transfer->window)
        transfer->route = PX_CL_SHARED;
    else if (px_cl_stages(plan->executor, direction) && (shared || !fast))
        transfer->route = PX_CL_STAGED;
    else if (way == PXL_TRANSFER_MAPPED && shared)
        transfer->route = PX_CL_MAPPED;
    else if (way == PXL_TRANSFER_IN_PLACE && count == 1 && can_lend(plan, direction, frames) &&
             !px_cl_host_holds(device, frames[0].data[0], 1))
        transfer->route = PX_CL_WRAPPED;
    else
        transfer->route = PX_CL_DIRECT;
}

pxl_status px_cl_route(PxClPlan *plan, PxClBufferSet *set, PxClDirection direction) {
    const PxClFrameLayout *layout = &plan->layout[direction];
    const pxl_frame *frame = frames_of(set, direction);
    PxClTransfer *transfer = &set->transfers[direction];
    choose_route(plan, set, direction);
    for (uint32_t i = 0; i < PXL_MAX_PLANES; i++) {
        if (!layout->plane[i])
            continue;
        PxClPlace *place = &plan->places[layout->plane[i]->id];
        const bool lent = transfer->route == PX_CL_WRAPPED;
        if (lent)
            PX_TRY(px_cl_create_buffer(
                plan->executor->device,
                CL_MEM_USE_HOST_PTR |
                    (direction == PX_CL_IN ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY),
                lent_bytes(layout, frame, i), frame->data[i], &transfer->wraps[i]));
        place->buffer = lent ? transfer->wraps[i] : transfer->in_use;
        place->offset = lent ? 0 : (uint32_t)layout->offset[i];
        place->stride = (uint32_t)(lent ? (size_t)frame->stride[i] : layout->row_bytes[i]);
        place->pitch = (uint32_t)layout->bytes;
    }
    return PXL_OK;
}

static pxl_status unmap(const PxClBufferSet *set, PxClDirection direction, void *mapping) {
    return px_cl_check(px_cl.EnqueueUnmapMemObject(set->queue, set->transfers[direction].in_use,
                                                   mapping, 0, NULL, NULL),
                       actions[direction]);
}

static pxl_status send_mapped(const PxClPlan *plan, PxClBufferSet *set, PxClDirection direction) {
    const bool in = direction == PX_CL_IN;
    cl_int code = CL_SUCCESS;
    uint8_t *mapping = px_cl.EnqueueMapBuffer(set->queue, set->transfers[direction].in_use, in,
                                              in ? CL_MAP_WRITE : CL_MAP_READ, 0,
                                              set->in_hand.count * plan->layout[direction].bytes, 0,
                                              NULL, in ? NULL : event_for(set), &code);
    PX_CL_TRY(code, actions[direction]);
    if (!in) {
        set->transfers[direction].arrival = mapping;
        return PXL_OK;
    }
    copy_frames(plan, set, direction, mapping);
    return unmap(set, direction, mapping);
}

/* Moving a buffer to or from its own host memory copies nothing, but keeps caches in step. */
pxl_status px_cl_send(PxClPlan *plan, PxClBufferSet *set, PxClDirection direction) {
    const PxClFrameLayout *layout = &plan->layout[direction];
    const pxl_frame *frame = frames_of(set, direction);
    PxClTransfer *transfer = &set->transfers[direction];
    if (layout->used_bytes == 0)
        return PXL_OK;
    switch (transfer->route) {
    case PX_CL_STAGED:
        if (direction == PX_CL_IN)
            copy_frames(plan, set, direction, transfer->staging_data);
        else
            transfer->arrival = transfer->staging_data;
        return move_block(layout, set, direction, transfer->in_use, transfer->staging_data);
    case PX_CL_MAPPED:
        return send_mapped(plan, set, direction);
    case PX_CL_SHARED:
        return move_block(layout, set, direction, transfer->in_use, frame->data[0]);
    case PX_CL_WRAPPED:
        for (uint32_t i = 0; direction == PX_CL_OUT && i < PXL_MAX_PLANES; i++)
            if (layout->plane[i])
                PX_TRY(px_cl_move(set, direction, transfer->wraps[i], 0,
                                  lent_bytes(layout, frame, i), frame->data[i]));
        return PXL_OK;
    default:
        return move_frames(layout, set, direction);
    }
}

pxl_status px_cl_deliver(const PxClPlan *plan, PxClBufferSet *set, bool arrived) {
    PxClTransfer *transfer = &set->transfers[PX_CL_OUT];
    uint8_t *arrival = transfer->arrival;
    transfer->arrival = NULL;
    (void)event_for(set);
    for (size_t i = 0; i < (size_t)2 * PXL_MAX_PLANES; i++)
        px_cl_release_buffer(&set->transfers[i % 2].wraps[i / 2]);
    if (arrival && arrived)
        copy_frames(plan, set, PX_CL_OUT, arrival);
    return arrival && transfer->route == PX_CL_MAPPED ? unmap(set, PX_CL_OUT, arrival) : PXL_OK;
}

void px_cl_give_back_frames(PxClDevice *device, PxClBufferSet *set) {
    px_cl_window_give_back(device, &set->transfers[PX_CL_IN].window);
    px_cl_window_give_back(device, &set->transfers[PX_CL_OUT].window);
}
