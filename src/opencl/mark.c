/* A device that has stopped writing leaves an earlier frame in its buffers, which in a still scene
 * is mostly right. A mark that every working kernel overwrites shows it whatever the scene. */
#include <string.h>

#include "opencl/plan.h"

static const uint8_t mark[16] = {0xe1, 0x07, 0x9c, 0x42, 0xfb, 0x1d, 0xa6, 0x70,
                                 0x0b, 0xd8, 0x35, 0xee, 0x59, 0x83, 0x14, 0xcf};

static bool takes_mark(const PxClFrameLayout *layout, uint32_t plane) {
    return layout->plane[plane] && layout->row_bytes[plane] >= sizeof mark;
}

/* It goes at the start of each plane's last row, in the last frame: what a launch reaches last. */
pxl_status px_cl_mark_output(const PxClPlan *plan, PxClBufferSet *set) {
    const PxClFrameLayout *layout = &plan->layout[PX_CL_OUT];
    for (uint32_t i = 0; set->in_hand.marked && i < PXL_MAX_PLANES; i++) {
        if (!takes_mark(layout, i))
            continue;
        const PxClPlace *place = &plan->places[layout->plane[i]->id];
        const size_t offset = place->offset + (size_t)(set->in_hand.count - 1) * place->pitch +
                              (layout->rows[i] - 1) * place->stride;
        PX_CL_TRY(px_cl.EnqueueWriteBuffer(set->queue, place->buffer, CL_FALSE, offset, sizeof mark,
                                           mark, 0, NULL, NULL),
                  "an upload");
    }
    return PXL_OK;
}

pxl_status px_cl_check_marks(const PxClPlan *plan, const PxClBufferSet *set) {
    const PxClFrameLayout *layout = &plan->layout[PX_CL_OUT];
    const pxl_frame *frame = &set->in_hand.outputs[set->in_hand.count - 1];
    for (uint32_t i = 0; set->in_hand.marked && i < PXL_MAX_PLANES; i++)
        if (takes_mark(layout, i) &&
            memcmp(frame->data[i] + (ptrdiff_t)(layout->rows[i] - 1) * frame->stride[i], mark,
                   sizeof mark) == 0)
            return px_fail(PXL_ERROR_DEVICE,
                           "OpenCL: a spot check found that the device has "
                           "stopped writing, so the frames just before may be wrong");
    return PXL_OK;
}
